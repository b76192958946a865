"""Messages between the engine and a world's process: JSON objects, and never a pickle."""

import json
import struct
from typing import IO, Any

Message = dict[str, Any]

_SIZE = struct.Struct("!I")


def send(stream: IO[bytes], message: Message) -> None:
    text = json.dumps(message).encode()
    stream.write(_SIZE.pack(len(text)) + text)
    stream.flush()


def receive(stream: IO[bytes], max_bytes: int = 2**32) -> Message:
    """Raises EOFError when the other side is gone, and ValueError for anything but a message."""
    (size,) = _SIZE.unpack(_read(stream, _SIZE.size))
    if size > max_bytes:
        raise ValueError("it is too large")
    try:
        message = json.loads(_read(stream, size))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(message, dict):
        raise ValueError("it is not an object")
    return message


def _read(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
