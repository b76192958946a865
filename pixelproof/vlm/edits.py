"""A model behind an OpenAI-compatible image-edit endpoint."""

import base64
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pixelproof.errors import InputError
from pixelproof.params import Params, option, required
from pixelproof.vlm.address import Address
from pixelproof.vlm.calls import FatalError
from pixelproof.vlm.http_errors import RefusedError
from pixelproof.vlm.replies import bill_for

if TYPE_CHECKING:  # it loads the SDK, which is slow
    from pixelproof.vlm.endpoint import Endpoint


@dataclass(frozen=True)
class Edited:
    image: bytes  # not checked yet
    cost: float | None
    refusal: str = ""


class Editor(Params):
    section = "Model"

    model: str = required("An image-edit model, by the endpoint's name for it.")
    base_url: str = option(
        "",
        "An OpenAI-compatible endpoint. By default OpenAI's own; the command first tries OPENAI_BASE_URL.",
        label="Base URL",
    )
    api_key_env: str = option(
        "", "The environment variable that holds the endpoint's key.", label="Key variable", metavar="VAR"
    )
    size: str = option("", "Such as 1024x1024.")
    quality: str = option("", "Such as low or high.")
    concurrency: int = option(4, "Calls at a time.", low=1, high=256)
    timeout: float = option(300.0, "Seconds for one call.", label="Time-out", low=0.1, high=86_400)
    image_price: float | None = option(None, "US dollars for an image.", low=0, section="Cost")
    input_price: float | None = option(None, "US dollars for a million input tokens.", low=0, section="Cost")
    output_price: float | None = option(
        None, "US dollars for a million output tokens.", low=0, section="Cost"
    )

    def check(self) -> None:
        Address(self.base_url, self.api_key_env)
        settings = (self.model, self.size, self.quality)
        if not self.model.strip() or not all(text.isprintable() and len(text) <= 500 for text in settings):
            raise InputError(
                "Name the model. It, the size and the quality take up to 500 printable characters."
            )
        if (self.input_price is None) != (self.output_price is None):
            raise InputError("Give both prices for tokens, or neither.")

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
