"""Scores between right and wrong: ANLS (DocVQA and its kin) and VQA accuracy."""

import re
from collections.abc import Iterable, Sequence
from typing import Protocol

from pixelproof.answers.parsing import _NUMBERS

THRESHOLD = 0.5
_ENOUGH = 3  # people who must give an answer for it to earn full marks


class Scored(Protocol):
    """What a metric needs of a `Target`."""

    @property
    def accepted(self) -> tuple[str, ...]: ...
    @property
    def votes(self) -> tuple[str, ...]: ...
    @property
    def has_options(self) -> bool: ...
    def accepts(self, given: str | None) -> bool: ...


def score(metric: str, given: str | None, target: Scored) -> float:
    if metric not in ("accuracy", "vqa", "anls"):
        raise ValueError(f"There is no metric {metric!r}.")
    if given is None:
        return 0.0
    if metric == "vqa" and not target.has_options and len(set(target.votes)) < len(target.votes):
        return vqa_accuracy(given, target.votes)
    if target.accepts(given):
        return 1.0
    if metric == "accuracy" or target.has_options:
        return 0.0
    if metric == "anls":
        return similarity(given, target.accepted)
    return max(vqa_accuracy(given, [each]) for each in target.accepted)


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


def vqa_accuracy(answer: str, people: Sequence[str]) -> float:
    """min(1, matches / 3), averaged over leaving one person out. `people` holds repeats."""
    given = _vqa_words(answer)
    matches = sum(given == _vqa_words(each) for each in people)
    if len(people) <= _ENOUGH:  # a list of accepted answers, in which nothing could reach full marks
        return float(matches > 0)
    without_a_match, without_another = (min(1, left / _ENOUGH) for left in (matches - 1, matches))
    return (matches * without_a_match + (len(people) - matches) * without_another) / len(people)


def _vqa_words(text: str) -> list[str]:
    """Without case, articles and punctuation, and with numbers as digits."""
    text = re.sub(r"['\u2019]|(?<=\d),(?=\d)", "", text.casefold())
    words = re.findall(r"\w+(?:[.:]\d+)*", text) or text.split()
    kept = [word for word in words if word not in ("a", "an", "the")] or words
    return ["0" if word == "none" else _NUMBERS.get(word, word) for word in kept]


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
