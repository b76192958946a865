"""Messages between the engine and a world's process: a JSON object, then raw pixels. Never a pickle."""

import json
import struct
from typing import IO, Any

Message = dict[str, Any]

_SIZES = struct.Struct("!II")


def send(stream: IO[bytes], message: Message, pixels: bytes = b"") -> None:
    text = json.dumps(message).encode()
    stream.write(_SIZES.pack(len(text), len(pixels)) + text)
    stream.write(pixels)
    stream.flush()


def receive(stream: IO[bytes], max_text: int = 2**32, max_pixels: int = 2**32) -> tuple[Message, bytes]:
    """Raises EOFError when the other side is gone, and ValueError for anything but a message."""
    text_size, pixels_size = _SIZES.unpack(_read(stream, _SIZES.size))
    if text_size > max_text or pixels_size > max_pixels:
        raise ValueError("it is too large")
    try:
        message = json.loads(_read(stream, text_size))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(message, dict):
        raise ValueError("it is not an object")
    return message, _read(stream, pixels_size)


def _read(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
