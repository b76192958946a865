"""Finds the questions whose answer an earlier question has given away."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

# "None of the above" is an option of many unrelated questions.
_SAYS_NOTHING_ALONE = re.compile(r"(?:all|none|both|neither)\b.*\b(?:above|these|them|options|choices)\b.*")


class Repeats:
    """A question repeats another if it asks the same of the same images, and either one offers the other's key.

    So other distractors, or another order, make no new question. "Which statement is true?" with other
    statements is a new one.
    """

    def __init__(self) -> None:
        self._earlier: dict[int, tuple[Sequence[str], str] | set[tuple[str, Hashable]]] = {}

    def is_repeat(self, images: Sequence[Hashable], question: str, options: Sequence[str], key: str) -> bool:
        """Whether it repeats one that was passed in before. If not, it is remembered. `images` are hashes."""
        asked = hash((*images, _plain(question)))  # an import cannot keep every question in memory
        known = self._earlier.get(asked)
        if known is None:  # Most are asked once, and their options need never be read.
            self._earlier[asked] = _shared(tuple(options), key)
            return False
        if isinstance(known, tuple):
            known = self._earlier[asked] = _facts(*known)
        facts = _facts(options, key)
        if any((_CLASHES_WITH[kind], text) in known for kind, text in facts):
            return True
        known |= facts
        return False


_CLASHES_WITH = {"key": "option", "option": "key", "all options": "all options"}


@lru_cache(maxsize=1024)
def _shared(options: tuple[str, ...], key: str) -> tuple[Sequence[str], str]:
    """One object for the many rows that have the same options and key."""
    return options, key


def _facts(options: Sequence[str], key: str) -> set[tuple[str, Hashable]]:
    offered, key = frozenset(map(_plain, options)), _plain(key)
    # Several right options are written as one key, and each of them is given away.
    keys = {key} if key in offered or not offered else {each for each in offered if each and each in key}
    return {
        ("all options", offered),
        *(("option", each) for each in offered or keys),
        *(("key", each) for each in keys if not _SAYS_NOTHING_ALONE.fullmatch(each)),
    }


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
