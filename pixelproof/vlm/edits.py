"""A model behind an OpenAI-compatible image-edit endpoint."""

import base64
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pixelproof.errors import InputError
from pixelproof.vlm.address import Address
from pixelproof.vlm.calls import FatalError
from pixelproof.vlm.costs import bill_for
from pixelproof.vlm.http_errors import RefusedError

if TYPE_CHECKING:  # it loads the SDK, which is slow
    from pixelproof.vlm.endpoint import Endpoint


@dataclass(frozen=True)
class Edited:
    image: bytes  # not checked yet
    cost: float | None
    refusal: str = ""


@dataclass(frozen=True)
class Editor:
    model: str
    base_url: str = ""
    api_key_env: str = ""
    size: str = ""
    quality: str = ""
    image_price: float | None = None  # US dollars for an image
    input_price: float | None = None  # or for a million tokens
    output_price: float | None = None
    concurrency: int = 4
    timeout: float = 300

    def __post_init__(self) -> None:
        Address(self.base_url, self.api_key_env)
        settings = (self.model, self.size, self.quality)
        if not self.model.strip() or not all(text.isprintable() and len(text) <= 500 for text in settings):
            raise InputError(
                "Name the model. It, the size and the quality take up to 500 printable characters."
            )
        prices = (self.image_price, self.input_price, self.output_price)
        if not all(price is None or (math.isfinite(price) and price >= 0) for price in prices):
            raise InputError("A price must be zero or more US dollars.")
        if (self.input_price is None) != (self.output_price is None):
            raise InputError("Give both prices for tokens, or neither.")
        if not 1 <= self.concurrency <= 256:
            raise InputError(f"The concurrency must be from 1 to 256, not {self.concurrency}.")
        if not 0.1 <= self.timeout <= 86_400:
            raise InputError(f"The time-out must be from 0.1 to 86,400 seconds, not {self.timeout}.")

    @property
    def address(self) -> Address:
        return Address(self.base_url, self.api_key_env)

    def edit(self, endpoint: "Endpoint", prompt: str, image: bytes, media_type: str) -> Edited:
        file = (f"draft.{media_type.rpartition('/')[2]}", image, media_type)
        request: dict[str, Any] = {"model": self.model, "prompt": prompt, "image": file}
        request |= {name: value for name in ("size", "quality") if (value := getattr(self, name))}
        # GPT image models always send the image itself, and refuse to be asked for it. Others send a link.
        if self.model.startswith("dall-e") or not (self.address.is_openai or "gpt-image" in self.model):
            request["response_format"] = "b64_json"
        try:
            body = endpoint.post(lambda client: client.images.with_streaming_response.edit(**request))
        except RefusedError as error:
            return Edited(b"", 0, str(error))
        match body:
            case {"data": [{"b64_json": str(encoded)}, *_]} if encoded:
                return Edited(_decoded(encoded), self._cost(body.get("usage")))
            case {"data": [{"url": str(url)}, *_]} if url.startswith("data:"):
                return Edited(_decoded(url), self._cost(body.get("usage")))
            case {"data": [{"url": str()}, *_]}:
                raise FatalError(
                    f"{self.address.url} sends links in place of images, and links are not followed. "
                    "Make it send b64_json, or fetch the images yourself and restyle from their folder."
                )
        raise endpoint.rubbish(body)

    def _cost(self, usage: object) -> float | None:
        cost = bill_for(usage, self.input_price, self.output_price).cost
        return self.image_price if cost is None else cost


def _decoded(text: str) -> bytes:
    """Nothing where it is not base64: the reply is paid for all the same."""
    try:
        return base64.b64decode(text.rpartition(",")[2])
    except ValueError:
        return b""
