"""The confusion table and the examples that show a finding's evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pixelproof.stats.audit.evidence import Look
from pixelproof.stats.audit.wording import telling_looks
from review.audit.gathering import Evidence

MOST_EXAMPLES = 4
_MOST_SHOWN = 10  # rows or columns on a page; the JSON holds every cell


class Cell(NamedTuple):
    answers: int
    matches: bool


@dataclass(frozen=True)
class Confusion:
    counts: Counter[tuple[str, str | None]]  # by recorded answer and given answer; None is "I can't tell"

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def matching(self) -> int:
        return sum(count for (recorded, answer), count in self.counts.items() if recorded == answer)

    @property
    def columns(self) -> list[str | None]:
        """The commonest answers, recorded or given, and "I can't tell" if anyone said so."""
        sizes: Counter[str] = Counter()
        for pair, count in self.counts.items():
            sizes.update({each: count for each in pair if each is not None})
        shown = sorted((each for each, _ in sizes.most_common(_MOST_SHOWN)), key=_numbers_by_size)
        return [*shown, None] if any(answer is None for _, answer in self.counts) else [*shown]

    @property
    def rows(self) -> list[tuple[str, list[Cell]]]:
        columns, recorded = self.columns, {each for each, _ in self.counts}
        return [
            (row, [Cell(self.counts[row, column], row == column) for column in columns])
            for row in columns
            if row is not None and row in recorded
        ]

    @property
    def not_shown(self) -> int:
        return self.total - sum(cell.answers for _, cells in self.rows for cell in cells)

    def as_json(self) -> list[dict[str, Any]]:
        return [{"recorded": r, "answered": a, "count": count} for (r, a), count in self.counts.most_common()]


def confusion(looks: Sequence[Look]) -> Confusion:
    return Confusion(Counter((look.recorded, look.answer) for look in looks))


def examples(evidence: Evidence) -> dict[int, list[str | None]]:
    """A few instances with their human answers: first those that show the likeliest fault, then other errors."""
    telling = set(telling_looks(evidence.finding, evidence.looks))
    ranked = sorted(
        evidence.people, key=lambda each: (each[1] not in telling, each[1].answer == each[1].recorded)
    )
    chosen = list(dict.fromkeys(asked.pk for asked, _ in ranked))[:MOST_EXAMPLES]
    return {pk: [look.answer for asked, look in evidence.people if asked.pk == pk] for pk in chosen}


def _numbers_by_size(label: str) -> tuple[int, str]:
    return (len(label) if label.isdecimal() else 0, label)
