"""The report across campaigns: the counts, and the paper's tables and charts that show them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple, Self

from django.db.models import F, QuerySet

from pixelproof.agents.outcome import PROVIDER_FAILURES
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services.difficulty import judge
from pixelproof.apps.campaigns.services.history import JUDGED
from pixelproof.apps.catalog.models import Replay
from pixelproof.apps.console.charts import Bar, bar_chart, share_chart
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.hardness import default_panel
from pixelproof.errors import InputError
from pixelproof.infrastructure.columns import Column as PackedColumn
from pixelproof.infrastructure.columns import unpacked
from pixelproof.infrastructure.moments import one_moment

SAMPLE = 10  # coverage grows with the number of worlds, so campaigns are also compared on samples of one size
_COLUMNS = (
    *("loop", "result", "agent_seconds", "inverse_failed", "cost", "input_tokens", "output_tokens"),
    *("requested_extent", "requested_shape", "extent", "shape", "version"),
)


@dataclass
class Figures:
    """Every field adds up over campaigns. A list has a value for each campaign that has one."""

    campaigns: int = 0
    results: Counter[str] = field(default_factory=Counter)
    replays: Counter[bool | None] = field(default_factory=Counter)  # the latest of each accepted world
    seconds: float = 0
    first_half_seconds: float = 0
    first_half_accepted: int = 0
    repaired: Counter[bool] = field(default_factory=Counter)  # of the accepted, where that is known
    matches: Counter[bool] = field(default_factory=Counter)  # of the requests for a pattern
    covered: list[int] = field(default_factory=list)
    covered_in_samples: list[float] = field(default_factory=list)
    hard: Counter[bool] = field(default_factory=Counter)  # of those that were fully evaluated
    costs: list[float] = field(default_factory=list)  # these three, for each episode that reported one
    input_tokens: list[int] = field(default_factory=list)
    output_tokens: list[int] = field(default_factory=list)

    @classmethod
    def total(cls, parts: Iterable["Figures"]) -> Self:
        total = cls()
        for part in parts:
            for name, value in vars(part).items():
                if value:
                    vars(total)[name] += value
        return total

    @property
    def episodes(self) -> int:
        """Those that were played out, as the cap counts them."""
        return self.results.total() - self.results[""] - self.results[Episode.Result.INTERRUPTED]

    @property
    def accepted(self) -> int:
        return self.results[Episode.Result.ACCEPTED]

    @property
    def provider_failures(self) -> int:
        return sum(self.results[failure] for failure in PROVIDER_FAILURES)


def figures_of(loops: QuerySet[Loop]) -> dict[Loop, Figures]:
    """All but `hard`."""
    episodes: Any = Episode.objects.filter(loop__in=loops.values("pk")).annotate(
        extent=F("version__pattern__extent"), shape=F("version__pattern__shape")
    )
    replays = Replay.objects.latest_of_each_version().filter(version__in=episodes.values("version"))
    latest = dict(replays.order_by().values_list("version", "passed"))
    rows = defaultdict(list)
    for row in episodes.order_by("loop_id", "number").values_list(*_COLUMNS, named=True):
        rows[row.loop].append(row)
    chosen = loops.select_related("campaign").defer("settings").annotate(budget=F("settings__agent_seconds"))
    return {loop: _count(rows[loop.pk], loop.budget, latest) for loop in chosen}


def hardness_of(loops: QuerySet[Loop]) -> dict[Loop, Figures]:
    """Only `hard`, which costs more than all the rest: by a campaign's own evaluators, or the usual panel."""
    accepted = Episode.objects.filter(loop__in=loops.values("pk"), version__isnull=False)
    versions = {
        pk: unpacked(column)
        for pk, column in accepted.values_list("loop").annotate(ids=PackedColumn("version"))
    }
    chosen = loops.select_related("campaign").defer("settings").prefetch_related("panel")
    usual = frozenset(default_panel())
    by_panel: dict[frozenset[Evaluator], list[int]] = defaultdict(list)
    for loop in chosen:
        by_panel[frozenset(loop.panel.all()) or usual] += versions.get(loop.pk, [])
    hard = judge(asked=[(list(panel), keys) for panel, keys in by_panel.items()])
    return {
        loop: Figures(hard=Counter(hard[pk] for pk in versions.get(loop.pk, []) if pk in hard))
        for loop in chosen
    }


def expected_coverage(counts: Iterable[int], worlds: int) -> float:
    """The mean number of patterns in SAMPLE of the worlds, worked out exactly over all such samples."""
    return sum(1 - math.comb(worlds - count, SAMPLE) / math.comb(worlds, SAMPLE) for count in counts)


def _count(rows: list[Any], budget: float | None, replayed: dict[int, bool]) -> Figures:
    """A world belongs to the half of the budget in which its episode ended."""
    accepted = [row for row in rows if row.version]
    seconds = sum(row.agent_seconds for row in rows)
    half, clock, early = (budget or seconds) / 2, 0.0, 0
    for row in rows:
        clock += row.agent_seconds
        early += bool(row.version) and clock <= half
    measured = [row for row in accepted if row.extent is not None]
    patterns = Counter((row.extent, row.shape) for row in measured if row.extent)
    return Figures(
        campaigns=1,
        results=Counter(row.result for row in rows),
        replays=Counter(replayed.get(row.version) for row in accepted),
        seconds=seconds,
        first_half_seconds=min(seconds, half),
        first_half_accepted=early,
        repaired=Counter(row.inverse_failed for row in accepted if row.inverse_failed is not None),
        matches=Counter(
            (row.requested_extent, row.requested_shape) == (row.extent, row.shape)
            for row in rows
            if row.requested_extent and row.result in JUDGED
        ),
        covered=[len(patterns)] if measured else [],
        covered_in_samples=[expected_coverage(patterns.values(), len(measured))]
        if len(measured) >= SAMPLE
        else [],
        costs=[row.cost for row in rows if row.cost is not None],
        input_tokens=[row.input_tokens for row in rows if row.input_tokens is not None],
        output_tokens=[row.output_tokens for row in rows if row.output_tokens is not None],
    )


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


@one_moment()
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


MOST_BARS = 60
# For each chart: the table that it stands under, its title, and the end of its axis where that is fixed.
CHARTS: dict[str, tuple[str, str, float | None]] = {
    "replays": ("Worlds", "Accepted worlds, by their latest replay", None),
    "accepted_per_hour": ("Throughput", "Accepted per hour of agent time", None),
    "repaired_share": ("Rejections and repairs", "Accepted after a repair of the inverse program", 1),
    "patterns_covered": ("Spatial patterns", "Patterns per campaign, of nine", 9),
    "patterns_in_ten": ("Spatial patterns", "Patterns in a random sample of ten worlds", 9),
    "hard_share": ("Hard worlds", "Hard worlds, of those evaluated", 1),
}


def chart(comparison: Comparison, name: str) -> str:
    """As SVG; empty where no group has the figure."""
    _, title, end = CHARTS[name]
    if name == "replays":
        counts = [(label, [f.replays[key] for key in (True, None, False)]) for label, f in comparison.groups]
        drawn = [row for row in counts if sum(row[1])]
        return share_chart(title, ["Passed", "Not replayed", "Failed"], drawn) if drawn else ""
    column, halves = COLUMNS[name], ("first", "second") if name == "accepted_per_hour" else ()
    bars = [
        Bar(label, value, marks=tuple(COLUMNS[f"per_hour_{half}_half"].value(figures) for half in halves))
        for label, figures in comparison.groups
        if (value := column.value(figures)) is not None
    ]
    if not bars:
        return ""
    end = end or 4 * math.ceil(max(value or 1 for bar in bars for value in (bar.value, *bar.marks)) / 4)
    names = [f"{half.capitalize()} half" for half in halves]
    return bar_chart(title, bars, scale=(0, end), number=column.number, mark_names=names)
