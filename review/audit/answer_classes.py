"""Sorts a world's answers into the classes that the audit's rule compares. A class is named by its answers' key."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from pixelproof.answers import AnswerForm, Kind
from pixelproof.stats.audit.evidence import AnswerClasses

ONE_MORE, ONE_LESS, REVERSED = "one more than", "one less than", "the reverse of"
# Without options, how many answers the errors are taken to scatter over. A wrong count is seldom far out.
_COUNTS, _OTHERS = 4, 10


def slip(recorded: str, answer: str | None) -> str:
    if answer is None or answer == recorded:
        return ""
    if (first := _number(recorded)) is not None and (second := _number(answer)) is not None:
        return {1: ONE_MORE, -1: ONE_LESS}.get(second - first, "")
    return REVERSED if answer.split(", ") == recorded.split(", ")[::-1] else ""


def classes_of(
    classes: Iterable[tuple[str, str, str, int]], options: int, unlisted: int = 0
) -> AnswerClasses:
    """From a world's (family, answer kind, recorded answer's key, instances), and a typical number of options.

    `unlisted` counts the instances of rare classes that are left out of `classes`.
    """
    sizes: Counter[str] = Counter()
    families, kinds = set(), set()
    for family, kind, key, size in classes:
        sizes[key] += size
        families.add(family)
        kinds.add(kind)
    slips: tuple[str, ...] = (REVERSED,) if Kind.SEQUENCE in kinds else ()
    if not slips and any(_number(each) is not None for each in sizes):
        slips = (ONE_MORE, ONE_LESS)
    total = sizes.total() + unlisted
    return AnswerClasses(
        shares={name: sizes[name] / total for name in sorted(sizes)},
        choices=max(2, options or (_COUNTS if Kind.INTEGER in kinds else _OTHERS)),
        families=tuple(sorted(families)),
        slips=slips,
    )


@lru_cache(maxsize=10_000)
def _number(text: str) -> int | None:
    tidy = AnswerForm(Kind.INTEGER).parse(text)
    return None if tidy is None else int(tidy)
