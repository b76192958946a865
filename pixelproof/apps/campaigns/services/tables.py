"""The paper's tables across campaigns: their columns, and their rows as JSON and CSV."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.campaigns.services.figures import Figures, figures_of, hardness_of
from pixelproof.errors import InputError

Source = Callable[[QuerySet[Loop]], dict[Loop, Figures]]
GROUPS: dict[str, Callable[[Loop], str]] = {
    "campaign": lambda loop: loop.campaign.name,
    "agent": lambda loop: loop.campaign.agent,
    "experiment": lambda loop: loop.campaign.experiment,
    "profile": lambda loop: loop.profile,
}


class Column(NamedTuple):
    key: str
    heading: str
    value: Callable[[Figures], float | None]  # None where it is undefined
    number: str = "{:,}"

    def text(self, figures: Figures) -> str:
        return "\u2013" if (value := self.value(figures)) is None else self.number.format(value)


def _hourly(accepted: int, seconds: float) -> float | None:
    return 3600 * accepted / seconds if seconds > 0 else None


def _share(counts: Counter[bool]) -> float | None:
    return counts[True] / counts.total() if counts else None


def _late(figures: Figures) -> float | None:
    return _hourly(
        figures.accepted - figures.first_half_accepted, figures.seconds - figures.first_half_seconds
    )


def _early(figures: Figures) -> float | None:
    return _hourly(figures.first_half_accepted, figures.first_half_seconds)


def _of(summary: Callable[[Any], float], name: str) -> Callable[[Figures], float | None]:
    return lambda figures: summary(values) if (values := getattr(figures, name)) else None


TABLES = {
    "Worlds": [
        Column("campaigns", "Campaigns", lambda f: f.campaigns),
        Column("episodes", "Episodes", lambda f: f.episodes),
        Column("accepted", "Accepted", lambda f: f.accepted),
        Column("passed_replay", "Passed replay", lambda f: f.replays[True]),
        Column("failed_replay", "Failed replay", lambda f: f.replays[False]),
        Column("not_replayed", "Not replayed", lambda f: f.replays[None]),
    ],
    "Throughput": [
        Column("agent_hours", "Agent hours", lambda f: f.seconds / 3600, "{:,.2f}"),
        Column("accepted_per_hour", "Accepted per hour", lambda f: _hourly(f.accepted, f.seconds), "{:,.2f}"),
        Column("accepted_first_half", "Accepted, first half", lambda f: f.first_half_accepted),
        Column("accepted_second_half", "Accepted, second half", lambda f: f.accepted - f.first_half_accepted),
        Column("per_hour_first_half", "Per hour, first half", _early, "{:,.2f}"),
        Column("per_hour_second_half", "Per hour, second half", _late, "{:,.2f}"),
    ],
    "Rejections and repairs": [
        Column("failed_checks", "Failed checks", lambda f: f.results["failed"]),
        Column("duplicates", "Duplicates", lambda f: f.results["duplicate"]),
        Column("no_world", "No world", lambda f: f.results["empty"] + f.results["invalid"]),
        Column("provider_failures", "Provider failures", lambda f: f.provider_failures),
        Column("interrupted", "Interrupted", lambda f: f.results["interrupted"]),
        Column("repaired", "Repaired", lambda f: f.repaired[True] if f.repaired else None),
        Column("repaired_share", "Share of the accepted", lambda f: _share(f.repaired), "{:.0%}"),
    ],
    "Spatial patterns": [
        Column("pattern_requests", "Requests", lambda f: f.matches.total()),
        Column("pattern_matches", "Matched", lambda f: f.matches[True]),
        Column("patterns_covered", "Patterns per campaign", _of(fmean, "covered"), "{:.2f}"),
        Column("patterns_in_ten", "Patterns in ten worlds", _of(fmean, "covered_in_samples"), "{:.2f}"),
    ],
    "Hard worlds": [
        Column("evaluated", "Evaluated", lambda f: f.hard.total()),
        Column("hard", "Hard", lambda f: f.hard[True]),
        Column("hard_share", "Share that is hard", lambda f: _share(f.hard), "{:.0%}"),
    ],
    "The agents' use": [
        Column("input_tokens", "Input tokens", _of(sum, "input_tokens")),
        Column("output_tokens", "Output tokens", _of(sum, "output_tokens")),
        Column("agent_cost", "Cost", _of(sum, "costs"), "${:,.2f}"),
    ],
}
COLUMNS = {column.key: column for columns in TABLES.values() for column in columns}


@dataclass(frozen=True)
class Comparison:
    by: str
    groups: Sequence[tuple[str, Figures]]
    total: Figures

    @property
    def rows(self) -> list[tuple[str, Figures]]:
        return [*self.groups, ("Total", self.total)]

    def as_json(self) -> dict[str, Any]:
        *groups, total = [{"group": name, **as_json(figures)} for name, figures in self.rows]
        return {"by": self.by, "groups": groups, "total": total}

    def csv_rows(self) -> Iterator[list[object]]:
        yield [self.by, *COLUMNS]
        for name, figures in self.rows:
            yield [name, *as_json(figures).values()]

    def __str__(self) -> str:
        blocks = []
        for title, columns in TABLES.items():
            lines = [[title, *(column.heading for column in columns)]]
            lines += [[name, *(column.text(figures) for column in columns)] for name, figures in self.rows]
            first, *widths = (max(map(len, cells)) for cells in zip(*lines, strict=True))
            rows = ([name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in lines)
            blocks.append("\n".join("  ".join(row) for row in rows))
        return "\n\n".join(blocks)


def compare(
    *, loops: QuerySet[Loop], by: str = "campaign", sources: Sequence[Source] = (figures_of, hardness_of)
) -> Comparison:
    """Without one of the `sources`, its figures are zero."""
    if by not in GROUPS:
        raise InputError(f"Campaigns are grouped by {', '.join(GROUPS)}; not by {by!r:.40}.")
    groups = defaultdict(list)
    for source in sources:
        for loop, figures in source(loops).items():
            groups[GROUPS[by](loop) or "(none)"].append(figures)
    totals = [(name, Figures.total(parts)) for name, parts in sorted(groups.items())]
    return Comparison(by, totals, Figures.total(figures for _, figures in totals))


def as_json(figures: Figures) -> dict[str, float | None]:
    return {key: column.value(figures) for key, column in COLUMNS.items()}
