"""A benchmark's own rule for what one answer earns. Each gives the figure that the benchmark's scorer gives."""

import math
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from pixelproof.answers.quantities import SMALL_NUMBERS


class Metric(StrEnum):
    ACCURACY = "accuracy"
    VQA = "vqa"
    ANLS = "anls"
    RELAXED = "relaxed"
    PARTS = "parts"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @classmethod
    def choices(cls) -> dict[str, str]:
        return {each.value: each.label for each in cls}


_LABELS = {
    Metric.ACCURACY: "Accuracy",
    Metric.VQA: "VQA accuracy",
    Metric.ANLS: "ANLS",
    Metric.RELAXED: "Relaxed accuracy",
    Metric.PARTS: "Accuracy with every part needed",
}
ENOUGH_PEOPLE = 3  # VQA accuracy gives full marks where this many of the others gave the answer
_LEAST_SIMILARITY = 0.5
_RELAXED_TOLERANCE = 0.05

_VQA_MARKS = ';/[]"{}()=+\\_-><@`,?!'
_VQA_DIGITS = {"none": "0"} | {word: digits for word, digits in SMALL_NUMBERS.items() if int(digits) <= 10}
# VQA takes a contraction with or without its apostrophe. A possessive keeps its own, and so does "we're".
_VQA_CONTRACTION = re.compile(
    r"\w+n't|\w+'ve|o'clock|ma'am"
    r"|(?:he|it|how|that|there|they|what|when|where|who|why|you)'(?:d|ll|re|(?<!it')s)"
)
_BETWEEN_PARTS = re.compile(r"(?i);|,\s|\s+(?:and|or)\s+")  # "or" stands between an equation's roots
_UNKNOWN = re.compile(r"^[A-Za-z] ?= ?")


def similarity(answer: str, accepted: Iterable[str]) -> float:
    """ANLS: to the nearest accepted answer, ignoring case and spacing alone. Below a half it is 0."""
    given = _lower(answer)
    best = max((Levenshtein.normalized_similarity(given, _lower(right)) for right in accepted), default=0.0)
    return best if best >= _LEAST_SIMILARITY else 0.0


def vqa_accuracy(answer: str, people: Sequence[str]) -> float:
    """min(1, matches / 3), averaged over leaving one person out. `people` holds repeats."""
    given = vqa_words(answer)
    matches = sum(given == vqa_words(each) for each in people)
    without_a_match, without_another = (min(1, left / ENOUGH_PEOPLE) for left in (matches - 1, matches))
    return (matches * without_a_match + (len(people) - matches) * without_another) / len(people)


@lru_cache(maxsize=50_000)
def vqa_words(answer: str) -> tuple[str, ...]:
    """Without case, articles and most punctuation, and with small numbers as digits."""
    text = _lower(answer)
    has_thousands = re.search(r"\d,+\d", text)
    # A mark parts two words, unless the same mark stands beside a space somewhere or a number has thousands.
    marks = {
        ord(mark): "" if has_thousands or f"{mark} " in text or f" {mark}" in text else " "
        for mark in _VQA_MARKS
    }
    words = re.sub(r"\.(?!\d)", "", text.translate(marks)).split()
    kept = [word for word in words if word not in ("a", "an", "the")] or words or [text]
    return tuple(
        word.replace("'", "") if _VQA_CONTRACTION.fullmatch(word) else _VQA_DIGITS.get(word, word)
        for word in kept
    )


def is_near(given: str, right: str) -> bool:
    """ChartQA's rule: a number within 5% of a key that is a number other than 0, or else the same text."""
    number, key = _number(given.strip()), _number(right.strip())
    if number is None or not key:
        return given.strip().lower() == right.strip().lower()
    return abs(number - key) / abs(key) <= _RELAXED_TOLERANCE


def _number(text: str) -> float | None:
    try:
        number = float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def parts(answer: str) -> list[str]:
    return [_UNKNOWN.sub("", part.strip()) for part in _BETWEEN_PARTS.split(answer) if part.strip()]


def _lower(text: str) -> str:
    return " ".join(text.lower().split())
