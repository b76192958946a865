"""Keeps what is costly to work out from the database, in files that every process of this machine shares.

The files can be deleted at any time.
"""

import pickle
import zlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import IO, TypeVar

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache

_Value = TypeVar("_Value")
_DAYS = 7


def kept(name: str, stamp: object, make: Callable[[], _Value]) -> _Value:
    """What `make` gave last time, if the stamp is the same.

    The stamp must change with all that `make` reads. Read both inside one moment of the database.
    """
    found: tuple[object, _Value] | None = _files().get(name)
    return found[1] if found is not None and found[0] == stamp else keep(name, stamp, make())


def keep(name: str, stamp: object, value: _Value) -> _Value:
    _files().set(name, (stamp, value))
    return value


def forget_all() -> None:
    _files().clear()


class _Files(FileBasedCache):
    def _write_content(self, file: IO[bytes], timeout: float, value: object) -> None:
        """In Django's format, but not packed: for large arrays, that takes a third as long as working them out."""
        file.write(pickle.dumps(self.get_backend_timeout(timeout)))
        file.write(zlib.compress(pickle.dumps(value, self.pickle_protocol), level=0))


@cache
def _files() -> _Files:
    # Another release may work things out by other rules.
    options = {"TIMEOUT": _DAYS * 24 * 3600, "KEY_PREFIX": version("pixelproof")}
    return _Files(str(settings.HOME / "cache"), options)
