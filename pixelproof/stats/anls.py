"""Normalised Levenshtein similarity, whose average is the score of DocVQA and its kin."""

from collections.abc import Iterable

THRESHOLD = 0.5


def similarity(answer: str, accepted: Iterable[str]) -> float:
    """To the nearest accepted answer, ignoring case and spacing; 0 where half or more differs."""
    given, best = _tidy(answer), 0.0
    for right in map(_tidy, accepted):
        longest = max(len(given), len(right), 1)
        # The lengths alone rule out a rambling reply, which would be slow to compare.
        if abs(len(given) - len(right)) < THRESHOLD * longest:
            distance = _edits(given, right) / longest
            best = max(best, 1 - distance if distance < THRESHOLD else 0)
    return best


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())


def _edits(first: str, second: str) -> int:
    above = list(range(len(second) + 1))
    for i, letter in enumerate(first, 1):
        row = [i]
        for j, other in enumerate(second, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (letter != other)))
        above = row
    return above[-1]
