"""A model behind an OpenAI-compatible chat endpoint."""

import base64
from dataclasses import dataclass
from typing import Any

from pixelproof.vlm.endpoint import Endpoint
from pixelproof.vlm.http_errors import RefusedError
from pixelproof.vlm.replies import REFUSAL, Reply, dollars, token_count


@dataclass(frozen=True)
class ChatModel:
    endpoint: Endpoint
    model: str
    reasoning_effort: str = ""
    max_tokens: int | None = None
    input_price: float | None = None  # US dollars for a million tokens
    output_price: float | None = None
    image_first: bool = False  # as in fine-tuning; the published protocol puts it last

    def ask(self, prompt: str, image: bytes, media_type: str) -> Reply:
        url = f"data:{media_type};base64,{base64.b64encode(image).decode()}"
        content = [{"type": "text", "text": prompt}, {"type": "image_url", "image_url": {"url": url}}]
        if self.image_first:
            content.reverse()
        request: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": content}]}
        if self.reasoning_effort:
            request["reasoning_effort"] = self.reasoning_effort
        if self.max_tokens:
            # OpenAI's reasoning models refuse the old name, and some other servers know no other.
            name = "max_completion_tokens" if self.endpoint.address.is_openai else "max_tokens"
            request[name] = self.max_tokens
        try:
            body = self.endpoint.post(
                lambda client: client.chat.completions.with_streaming_response.create(**request)
            )
        except RefusedError as error:
            return Reply(str(error), REFUSAL, cost=0)
        return self._reply(body)

    def _reply(self, body: dict[str, Any]) -> Reply:
        match body:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                finish_reason = _text(choice.get("finish_reason"))
            case _:
                raise self.endpoint.rubbish(body)
        if finish_reason == "error":
            raise self.endpoint.rubbish(body)
        refusal = _text(message.get("refusal"))
        usage = body["usage"] if isinstance(body.get("usage"), dict) else {}
        tokens = token_count(usage.get("prompt_tokens")), token_count(usage.get("completion_tokens"))
        return Reply(
            _text(message.get("content")) or refusal,
            REFUSAL if refusal or finish_reason == "content_filter" else finish_reason,
            _text(message.get("reasoning_content") or message.get("reasoning")),
            *tokens,
            cost=self._cost(usage.get("cost"), *tokens),
        )

    def _cost(self, stated: object, input_tokens: int | None, output_tokens: int | None) -> float | None:
        if (cost := dollars(stated)) is not None:
            return cost
        if self.input_price is None or self.output_price is None:
            return None
        if input_tokens is None or output_tokens is None:
            return None if self.input_price or self.output_price else 0
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


def _text(content: object) -> str:
    if isinstance(content, list):  # some servers send the text in parts
        return "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
