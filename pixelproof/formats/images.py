"""Checks an image, and makes the copy that reviewers and models see: upright, opaque and without metadata."""

import hashlib
import io
import struct
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from pixelproof.errors import InputError
from pixelproof.formats.image_parts import bare_webp, without_metadata

MAX_PIXELS = 80_000_000
MAX_BYTES = 100_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_STARTS = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"II*\0", b"MM\0*")  # BMP's two letters would pass for text
_MOST_GROWTH = 2  # a lossy original is shown at no more than this times its size
_SMALL = 1_000_000  # pixels; a larger photograph is never that small as a PNG, so none is made
_JPEG_SIDE = 65_500
# What may show through a clear image, the plainest first. The tints are for ink in white, black and grey at once.
_GROUNDS = ((255, 255, 255), (0, 0, 0), (128, 128, 128), (120, 150, 190), (190, 160, 110))
_FAINT = 32  # ink that is this near the ground in red, green and blue does not show on it

# Pillow warns of large images and odd tags, which we judge ourselves. `catch_warnings` is not safe in threads.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Picture:
    original: bytes
    extension: str  # of the original, without the dot
    redrawn: bytes  # empty where the original shows as it is, once its metadata is cut out
    shown_type: str  # a media type
    width: int
    height: int
    pixels_sha256: str  # equal for two files that show the same

    @property
    def shown(self) -> bytes:
        return self.redrawn or without_metadata(self.original)


def read_picture(data: bytes) -> Picture:
    """Decodes the whole image, so that a truncated one is refused here and not in front of a reviewer."""
    if len(data) > MAX_BYTES:
        raise InputError(f"the file has over {MAX_BYTES // 1_000_000} MB")
    try:
        rgb, extension, redrawn, shown_type = _decoded(data)
    except Image.DecompressionBombError:
        raise InputError(f"the image has over {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise InputError("the file is not a PNG, JPEG, WebP, GIF, BMP or TIFF image") from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, struct.error) as error:
        raise InputError(f"the image is broken ({error})") from None
    pixels = hashlib.sha256(repr(rgb.size).encode())
    pixels.update(rgb.tobytes())
    return Picture(data, extension, redrawn, shown_type, rgb.width, rgb.height, pixels.hexdigest())


def is_image(data: bytes) -> bool:
    """By its first bytes alone, so it may still be broken."""
    return data.startswith(_STARTS) or data[8:12] == b"WEBP"


def png_bytes(image: Image.Image) -> bytes:
    """The pixels alone, as a PNG."""
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return without_metadata(buffer.getvalue())


def _decoded(data: bytes) -> tuple[Image.Image, str, bytes, str]:
    """The pixels, the file's extension, the redrawn copy if one is needed, and the media type of what is shown."""
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    image.load()
    has_tags = bool(image.info) or image.format == "TIFF"
    turned = has_tags and image.getexif().get(ExifTags.Base.Orientation, 1) != 1
    rgb = _opaque(ImageOps.exif_transpose(image) if turned else image)
    extension = {"JPEG": "jpg", "MPO": "jpg"}.get(str(image.format), str(image.format).lower())
    as_is = not turned and image.mode in ("RGB", "L") and not image.has_transparency_data
    if as_is and extension in ("png", "jpg"):
        return rgb, extension, b"", "image/png" if extension == "png" else "image/jpeg"
    webp = bare_webp(data) if image.format == "WEBP" else b""
    if webp and as_is and not getattr(image, "is_animated", False):
        return rgb, extension, b"", "image/webp"
    if extension == "jpg" or webp or image.info.get("compression") in ("jpeg", "tiff_jpeg"):
        grey_or_rgb = rgb.convert("L") if image.mode == "L" else rgb
        copies = _lossy_copies(grey_or_rgb, is_webp=bool(webp))
        return rgb, extension, *_first_within(copies, _MOST_GROWTH * len(data))
    return rgb, extension, png_bytes(rgb), "image/png"


def _lossy_copies(image: Image.Image, *, is_webp: bool) -> Iterator[tuple[bytes, str]]:
    """Copies of a lossy original with their media types: first one with its very pixels, then by quality."""
    is_too_long = max(image.size) > _JPEG_SIDE
    if image.width * image.height <= _SMALL or is_too_long:
        yield png_bytes(image), "image/png"
    pixels = Image.frombytes(image.mode, image.size, image.tobytes())  # Pillow would save a comment along
    format = "webp" if is_webp else "jpeg"
    for quality in () if is_too_long else (95, 90, 80, 70, 50, 30, 10):
        buffer = io.BytesIO()
        # Full colour resolution keeps thin coloured lines sharp.
        pixels.save(buffer, format, quality=quality, subsampling=0 if quality >= 90 else 2)
        yield buffer.getvalue(), f"image/{format}"


def _first_within(copies: Iterable[tuple[bytes, str]], limit: int) -> tuple[bytes, str]:
    """Or else the smallest."""
    tried = []
    for copy in copies:
        if len(copy[0]) <= limit:
            return copy
        tried.append(copy)
    return min(tried, key=lambda copy: len(copy[0]))


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":  # Pillow's own conversion clips these at 255
        image = _eight_bits(image)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    rgba = image.convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, _ground(rgba)), rgba).convert("RGB")


def _ground(rgba: Image.Image) -> tuple[int, int, int]:
    """The first on which all the ink shows, or else the one that hides the least."""
    pixels = np.asarray(rgba)
    alpha = pixels[..., 3]
    if alpha.min() == 255:
        return _GROUNDS[0]
    ink = pixels[alpha > alpha.max() // 8]  # not the faint fringe, whose colour is often arbitrary
    hidden = {}
    for ground in _GROUNDS:
        near = [(abs(np.arange(256) - level) <= _FAINT)[ink[:, band]] for band, level in enumerate(ground)]
        hidden[ground] = np.count_nonzero(near[0] & near[1] & near[2])
        if not hidden[ground]:
            break
    return min(hidden, key=hidden.__getitem__)


def _eight_bits(image: Image.Image) -> Image.Image:
    values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    top = max(float(values.max()), 1e-9)
    if image.mode.startswith("I;16"):  # scanners put 8 or 12 bits in such a file, which would show as black
        top = next(full for full in (0xFF, 0xFFF, 0xFFFF) if top <= full)
    grey = Image.fromarray(np.rint(values.clip(0, top) * (255 / top)).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]).convert("L"))
    return grey
