"""A model behind an OpenAI-compatible chat endpoint."""

import base64
import io
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from pixelproof.vlm.costs import bill_for
from pixelproof.vlm.endpoint import Endpoint
from pixelproof.vlm.http_errors import RefusedError, TooLargeError, WrongSettingError
from pixelproof.vlm.prompts import interleave
from pixelproof.vlm.replies import CUT_OFF, REFUSAL, Reply

_REFUSED = re.compile(r"content_filter|refusal|safety|prohibited_content|blocklist|recitation", re.IGNORECASE)
_AT_THE_LIMIT = ("length", "max_tokens", "model_length")
# An image that a provider refused for its size is sent again within these. As base64 that is under 5 MB.
_SMALLER_BYTES, _SMALLER_SIDE = 3_500_000, 2048
_File = tuple[bytes, str]  # an image and its media type


@dataclass(frozen=True)
class ChatModel:
    endpoint: Endpoint
    model: str
    reasoning_effort: str = ""
    max_tokens: int | None = None
    input_price: float | None = None  # US dollars for a million tokens
    output_price: float | None = None
    image_first: bool = False  # as in fine-tuning; the published protocol puts it last
    # Set once the server has asked for `max_completion_tokens` in place of `max_tokens`.
    _new_name: threading.Event = field(default_factory=threading.Event, init=False, compare=False)

    def ask(self, prompt: str, image: bytes | None, media_type: str, *more: _File) -> Reply:
        files = [] if image is None else [(image, media_type), *more]
        try:
            return self._send(prompt, files)
        except TooLargeError:
            if (smaller := list(map(_smaller, files))) == files:
                raise
            return replace(self._send(prompt, smaller), shrunk=True)

    def _send(self, prompt: str, files: Sequence[_File]) -> Reply:
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else _image_part(*files[part])
            for part in interleave(prompt, len(files), images_first=self.image_first)
        ]
        request: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": content}]}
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
            return self._send(prompt, files)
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


def _image_part(image: bytes, media_type: str) -> dict[str, Any]:
    url = f"data:{media_type};base64,{base64.b64encode(image).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _smaller(file: _File) -> _File:
    with Image.open(io.BytesIO(file[0])) as opened:
        if len(file[0]) <= _SMALLER_BYTES and max(opened.size) <= _SMALLER_SIDE:
            return file
        picture, side = opened.convert("RGB"), _SMALLER_SIDE
    while True:
        picture.thumbnail((side, side), Image.Resampling.LANCZOS)
        picture.save(out := io.BytesIO(), "JPEG", quality=92)
        if out.tell() <= _SMALLER_BYTES:
            return out.getvalue(), "image/jpeg"
        side = side * 3 // 4


def _text(content: object) -> str:
    if isinstance(content, list):  # some servers send the text in parts
        return "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
