"""Carries a rewrite over into a cell that holds more than the question, or that lists options as text."""

import re
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

from pixelproof.formats.editing.edits import InexpressibleError

_LABEL = r"(?:\(?[A-Za-z][.):]\s*)?"
_GAP = r"[\s,;|]+?"
_CONTEXTS = (40, 20, 10, 5, 2, 1, 0)  # characters around a change, by which its place is found


def reworded(cell: str, old: str, new: str) -> str | None:
    """The cell with the change from `old` to `new`. None where it is not plain where that change belongs."""
    if old and cell.count(old) == 1:
        return cell.replace(old, new)
    start = _alike(old, new)
    tail = _alike(old[start:][::-1], new[start:][::-1])
    was, now = old[start : len(old) - tail], new[start : len(new) - tail]
    for size in _CONTEXTS:
        before, after = old[max(0, start - size) : start], old[len(old) - tail :][:size]
        for left, right in ((before, after), (before, ""), ("", after)):
            if (part := left + was + right) and cell.count(part) == 1:
                return cell.replace(part, left + now + right)
    return None


def _alike(first: str, second: str) -> int:
    """How many characters they share at their start."""
    shorter = min(len(first), len(second))
    return next((at for at in range(shorter) if first[at] != second[at]), shorter)


def relisted(cell: str, old: Sequence[str], new: Sequence[str]) -> str:
    """With the letters and separators that the old options have there, as in "(A) red (B) blue" or "red|blue"."""
    listing = f"({_GAP})".join(f"({_LABEL}){re.escape(each)}" for each in old)
    found = list(re.finditer(listing, cell)) if len(old) > 1 else []
    if not (found and 0 < len(new) <= len(ascii_uppercase)):
        raise InexpressibleError("its options are written in a way that cannot be changed")
    label, gap = found[-1].group(1, 2)
    alphabet = ascii_lowercase if label.islower() else ascii_uppercase
    labels = (re.sub("[A-Za-z]", letter, label) for letter in alphabet)
    listed = gap.join(each + option for each, option in zip(labels, new, strict=False))
    return cell[: found[-1].start()] + listed + cell[found[-1].end() :]
