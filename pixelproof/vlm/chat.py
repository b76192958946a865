"""A model behind an OpenAI-compatible chat endpoint."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pixelproof.vlm.calls import CallError
from pixelproof.vlm.endpoint import Endpoint
from pixelproof.vlm.http_errors import RefusedError, TooLargeError, WrongSettingError
from pixelproof.vlm.images import ImageFile
from pixelproof.vlm.prompts import interleave
from pixelproof.vlm.replies import CUT_OFF, REFUSAL, Reply, bill_for

_REFUSED = re.compile(r"content_filter|refusal|safety|prohibited_content|blocklist|recitation", re.IGNORECASE)
_AT_THE_LIMIT = ("length", "max_tokens", "model_length")


@dataclass(frozen=True)
class ChatModel:
    endpoint: Endpoint
    model: str
    reasoning_effort: str = ""
    max_tokens: int | None = None
    temperature: float | None = None  # None sends none
    input_price: float | None = None  # US dollars for a million tokens
    output_price: float | None = None
    image_first: bool = False  # as in fine-tuning; the published protocol puts it last
    # Set once the server has asked for `max_completion_tokens` in place of `max_tokens`.
    _new_name: threading.Event = field(default_factory=threading.Event, init=False, compare=False)
    # Set once the model has refused a temperature of 0, and answered without one.
    _no_temperature: threading.Event = field(default_factory=threading.Event, init=False, compare=False)

    def ask(self, prompt: str, images: Sequence[ImageFile]) -> Reply:
        files = [image.portable() for image in images]
        try:
            return self._with_temperature(prompt, files)
        except TooLargeError:
            if (smaller := [file.smaller() for file in files]) == files:
                raise
            return replace(self._with_temperature(prompt, smaller), shrunk=True)

    def _with_temperature(self, prompt: str, files: Sequence[ImageFile]) -> Reply:
        """Reasoning models take none. They are then asked without the default of 0, but never without another."""
        temperature = None if self._no_temperature.is_set() else self.temperature
        try:
            return replace(self._send(prompt, files, temperature), temperature=temperature)
        except (WrongSettingError, CallError) as error:
            may_pass = isinstance(error, CallError) and error.retry
            if temperature is None or may_pass or "temperature" not in str(error).lower():
                raise
            if temperature:
                raise WrongSettingError(
                    f"The model takes no temperature of {temperature:g}. {error}"
                ) from None
        reply = self._send(prompt, files, None)
        self._no_temperature.set()
        return reply

    def _send(self, prompt: str, files: Sequence[ImageFile], temperature: float | None) -> Reply:
        content = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": files[part].url}}
            for part in interleave(prompt, len(files), images_first=self.image_first)
        ]
        request: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": content}]}
        if temperature is not None:
            request["temperature"] = temperature
        if self.reasoning_effort:
            request["reasoning_effort"] = self.reasoning_effort
        if self.max_tokens:
            # OpenAI's reasoning models refuse the old name wherever they are hosted. Other servers know no other.
            new_name = self.endpoint.address.is_openai or self._new_name.is_set()
            request["max_completion_tokens" if new_name else "max_tokens"] = self.max_tokens
        try:
            body = self.endpoint.post(
                lambda client: client.chat.completions.with_streaming_response.create(**request)
            )
        except RefusedError as error:
            return Reply(str(error), REFUSAL, cost=0)
        except WrongSettingError as error:
            if "max_tokens" not in request or "max_tokens" not in str(error):
                raise
            self._new_name.set()
            return self._send(prompt, files, temperature)
        return self._reply(body)

    def _reply(self, body: dict[str, Any]) -> Reply:
        match body:
            case {"choices": [dict(choice), *_]}:
                finish_reason, message = (
                    _finish_reason(_text(choice.get("finish_reason"))),
                    choice.get("message"),
                )
            case _:
                raise self.endpoint.rubbish(body)
        if message is None and finish_reason in (REFUSAL, CUT_OFF):  # Gemini then sends none
            message = {}
        if finish_reason == "error" or not isinstance(message, dict):
            raise self.endpoint.rubbish(body)
        refusal = _text(message.get("refusal"))
        return Reply(
            _text(message.get("content")) or refusal,
            REFUSAL if refusal else finish_reason,
            _text(message.get("reasoning_content") or message.get("reasoning")),
            *bill_for(body.get("usage"), self.input_price, self.output_price),
        )


def _finish_reason(stated: str) -> str:
    return REFUSAL if _REFUSED.search(stated) else CUT_OFF if stated.lower() in _AT_THE_LIMIT else stated


def _text(content: object) -> str:
    if isinstance(content, list):  # some servers send the text in parts
        return "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
