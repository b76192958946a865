"""Checks an image, and makes the copy that reviewers and models see: upright, opaque and without metadata."""

import hashlib
import io
import re
import struct
import warnings
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from pixelproof.errors import InputError

MAX_PIXELS = 80_000_000
MAX_BYTES = 100_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


@dataclass(frozen=True)
class Picture:
    original: bytes
    extension: str  # of the original, without the dot
    shown: bytes
    shown_type: str  # a media type
    width: int
    height: int
    pixels_sha256: str  # equal for two files that show the same


def read_picture(data: bytes) -> Picture:
    """Decodes the whole image, so that a truncated one is refused here and not in front of a reviewer."""
    if len(data) > MAX_BYTES:
        raise InputError(f"the file has over {MAX_BYTES // 1_000_000} MB")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            rgb = _opaque(ImageOps.exif_transpose(image) if turned else image)
    except Image.DecompressionBombError:
        raise InputError(f"the image has over {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise InputError("the file is not a PNG, JPEG, WebP, GIF, BMP or TIFF image") from None
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        raise InputError(f"the image is broken ({error})") from None

    # Cutting the metadata out of a file is far quicker than encoding its pixels again.
    as_is = not turned and image.mode in ("RGB", "L") and not image.has_transparency_data
    if as_is and image.format == "PNG":
        shown, shown_type = _bare_png(data), "image/png"
    elif as_is and image.format == "JPEG":
        shown, shown_type = _bare_jpeg(data), "image/jpeg"
    else:
        shown, shown_type = png_bytes(rgb), "image/png"
    extension = {"JPEG": "jpg", "MPO": "jpg"}.get(str(image.format), str(image.format).lower())
    pixels = hashlib.sha256(repr(rgb.size).encode() + rgb.tobytes()).hexdigest()
    return Picture(data, extension, shown, shown_type, rgb.width, rgb.height, pixels)


def png_bytes(image: Image.Image) -> bytes:
    """The pixels alone, as a PNG."""
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return _bare_png(buffer.getvalue())


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":  # Pillow's own conversion clips these at 255
        image = _eight_bits(image)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    rgba = image.convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), rgba).convert("RGB")
    if on_white.convert("L").point(lambda level: level < 250).getbbox():
        return on_white
    # White ink on a clear ground would vanish.
    return Image.alpha_composite(Image.new("RGBA", image.size, "black"), rgba).convert("RGB")


def _eight_bits(image: Image.Image) -> Image.Image:
    values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    top = max(float(values.max()), 1e-9)
    if image.mode.startswith("I;16"):  # scanners put 8 or 12 bits in such a file, which would show as black
        top = next(full for full in (0xFF, 0xFFF, 0xFFFF) if top <= full)
    grey = Image.fromarray(np.rint(values.clip(0, top) * (255 / top)).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]).convert("L"))
    return grey


def _bare_png(data: bytes) -> bytes:
    kept, at = [data[:8]], 8
    while at + 12 <= len(data) and (name := data[at + 4 : at + 8]) != b"IEND":
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if name in (b"IHDR", b"IDAT"):
            kept.append(data[at:end])
        at = end
    return b"".join(kept) + b"\0\0\0\0IEND\xaeB`\x82"


def _bare_jpeg(data: bytes) -> bytes:
    kept, at = [data[:2]], 2
    while (marker := _JPEG_MARKER.search(data, at)) and (code := marker[0][1]) != 0xD9:
        start = marker.start()
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if code == 0xDA:  # a scan: its pixels run on to the next marker
            following = _JPEG_MARKER.search(data, at)
            at = following.start() if following else len(data)
        if code == 0xEE and data[start + 4 : start + 9] == b"Adobe":  # says how the colours are coded
            kept.append(b"\xff\xee\x00\x0e" + data[start + 4 : start + 16])
        elif not (0xE0 <= code <= 0xEF or code == 0xFE):
            kept.append(data[start:at])
    return b"".join(kept) + b"\xff\xd9"
