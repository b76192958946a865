"""What every kind of result shares."""

import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

from pixelproof.errors import InputError

# Called as progress(done, total) in the caller's thread, about once a second or more. It may raise to cancel.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Failure:
    """One thing for a world's author to mend."""

    check: str
    message: str
    seed: int | None = None
    forward: str | None = None  # the two programs' decisions
    inverse: str | None = None
    traceback: str = ""
    png: bytes | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.message if self.seed is None else f"Seed {self.seed}: {self.message}"


class WorldError(InputError):
    """The world cannot go on: it does not load, has passed a limit, or gives no usable scenes."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(f"{failure}\n{failure.traceback}".strip())
        self.failure = failure


class UntrustedWorldError(InputError):
    """There is no sandbox here, the world is not built in, and the caller has not vouched for it."""


@dataclass(frozen=True)
class Provenance:
    """What a result was measured on."""

    world: str
    digest: str
    isolation: str
    versions: dict[str, str]


@cache
def versions() -> dict[str, str]:
    from importlib import metadata  # noqa: PLC0415 (slow, so it waits until the sandbox is starting)

    found = {"python": platform.python_version()}
    for name in ("pixelproof", "numpy", "pillow", "opencv-python-headless", "scipy"):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def to_json(result: object) -> Any:
    """A result as plain JSON values. PNG fields are left out, since images are stored as files."""
    if is_dataclass(result):
        return {f.name: to_json(getattr(result, f.name)) for f in fields(result) if f.name != "png"}
    if isinstance(result, dict):
        return {key: to_json(value) for key, value in result.items()}
    if isinstance(result, tuple | list):
        return [to_json(value) for value in result]
    return result
