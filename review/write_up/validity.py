"""The valid share of a study's dataset, before and after adjudication."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from pixelproof.apps.catalog.models import Standing
from pixelproof.apps.console.columns import columns
from pixelproof.stats.weighted import WeightedShare, weighted_shares
from review.adjudication.queue import Case, cases, ruled_worlds
from review.adjudication.rulings import CORRECTED, INVALID, VALID
from review.reports.report import StudyReport

FLAGGED = "flagged"  # by a reviewer, with no ruling

STAGES = {
    "before": "Before adjudication",
    "after": "After adjudication",
    "corrected": "With corrections applied",
}


@dataclass(frozen=True)
class Stratum:
    name: str
    population: int
    reviewed: int
    valid_before: int
    valid_after: int


class Validity:
    """Over the fully reviewed instances of the random sample."""

    def __init__(self, report: StudyReport) -> None:
        self.study, self._ledger, self._complete = report.study, report.ledger, report.total.complete
        self.populations = {name: sizes["population"] for name, sizes in self.study.strata.items()}

    @cached_property
    def shares(self) -> dict[str, WeightedShare]:
        """By stage; empty until an instance is fully reviewed."""
        sizes = list(Counter(*columns(self.study.dataset.instances.all(), "task")).values())
        worlds = self._ledger.items["task"][self._complete].tolist()
        found = weighted_shares(
            self._strata, worlds, self._valid, populations=self.populations, cluster_sizes=sizes
        )
        return {stage: share for stage, share in zip(STAGES, found, strict=True) if share}

    @cached_property
    def strata(self) -> list[Stratum]:
        """The largest first."""
        reviewed = Counter(self._strata)
        before, after, _ = (Counter(compress(self._strata, valid)) for valid in self._valid)
        return [
            Stratum(name, size, reviewed[name], before[name], after[name])
            for name, size in sorted(self.populations.items(), key=lambda pair: (-pair[1], pair[0]))
        ]

    @cached_property
    def queue(self) -> list[Case]:
        return cases(self.study)

    @cached_property
    def world_rulings(self) -> Counter[str]:
        """Of the worlds in the study."""
        return Counter(standing.ruling for standing in set(self._standings) if standing)

    @cached_property
    def instance_rulings(self) -> Counter[str]:
        return Counter(filter(None, self._ledger.items["ruling"]))

    @property
    def adjudicated(self) -> bool:
        return bool(self.world_rulings or self.instance_rulings)

    @cached_property
    def _strata(self) -> list[str]:
        groups: list[str] = self._ledger.items["group"][self._complete].tolist()
        return groups if self.study.stratify_by else [""] * len(groups)

    @cached_property
    def _valid(self) -> list[list[bool]]:
        """For each stage, whether each instance is."""
        rulings, recorded = (self._ledger.items[name].tolist() for name in ("ruling", "answer"))
        flagged, standings, members = (
            (self._ledger.flagged > 0).tolist(),
            self._standings,
            self._complete.tolist(),
        )
        outcomes = [_outcome(standings[at], rulings[at], recorded[at], flagged=flagged[at]) for at in members]
        return [
            [not flagged[at] for at in members],
            [outcome == VALID for outcome in outcomes],
            [outcome in (VALID, CORRECTED) for outcome in outcomes],
        ]

    @cached_property
    def _standings(self) -> list[Standing | None]:
        """For each item, that of its world, if the world has a ruling."""
        ruled = {about.version_id or about.task: each for about, each in ruled_worlds(self.study).items()}
        items = self._ledger.items
        return [
            ruled.get(version or task) for version, task in zip(items["version"], items["task"], strict=True)
        ]


def _outcome(standing: Standing | None, ruling: str, recorded: str, *, flagged: bool) -> str:
    """As in a release: nothing of a rejected world is valid, and otherwise the narrower ruling wins."""
    if standing and standing.ruling == Standing.Ruling.REJECTED:
        return INVALID
    if ruling:
        return ruling
    if standing:
        return CORRECTED if recorded in standing.corrections else VALID
    return FLAGGED if flagged else VALID
