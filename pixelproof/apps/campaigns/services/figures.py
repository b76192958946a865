"""The counts behind the paper's tables, for each campaign and for groups of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from django.db.models import F, QuerySet

from pixelproof.agents.outcome import PROVIDER_FAILURES
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services.difficulty import judge
from pixelproof.apps.campaigns.services.history import JUDGED
from pixelproof.apps.catalog.models import Replay
from pixelproof.apps.console.columns import Column, unpacked
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.hardness import default_panel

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
        pk: unpacked(column) for pk, column in accepted.values_list("loop").annotate(ids=Column("version"))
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
