"""Finds instances by their ids or, where those are paths, by what another program calls their files."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")


class FileNames:
    def __init__(self, keys: Collection[str]) -> None:
        self._keys = keys

    def fitting(self, given: str, *, bare_numbers: bool = True) -> Sequence[str]:
        """The ids that it could mean. `train/cat/1.png` fits `/data/train/cat/1.png`, `cat/1.png`, `1.png` and `1`.

        Without `bare_numbers`, `1` fits only the id `1`.
        """
        # pandas writes the id 7 as 7.0 in a column that has an empty cell.
        for exact in (given, given.strip(), given.strip().removesuffix(".0")):
            if exact in self._keys:
                return [exact]
        if not given.strip() or (given.strip().isdecimal() and not bare_numbers):
            return []
        own = _endings(given)
        if found := self._by_ending.get(own[0]):
            return found
        for ending in own:  # the longest first
            if found := self._by_path.get(ending):
                return found
        stem = _stem(own[-1])  # the id may be a file's name without its suffix
        return [stem] if stem in self._keys else []

    @cached_property
    def _by_path(self) -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for key in self._keys:
            if _stem(key) != key:
                found[_endings(key)[0]].append(key)
        return found

    @cached_property
    def _by_ending(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path, keys in self._by_path.items():
            for ending in _endings(path):
                found[ending] += keys
                found[_stem(ending)] += keys
        return found


def _endings(path: str) -> list[str]:
    """The path, and what is left as each folder is taken off its front. All in one spelling for every system."""
    parts = posixpath.normpath(unicodedata.normalize("NFC", path.strip()).replace("\\", "/")).split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]


def _stem(path: str) -> str:
    return path.rpartition(".")[0] if path.lower().endswith(_IMAGE_SUFFIXES) else path
