"""The valid share of a study's dataset, before and after adjudication."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.infrastructure.columns import columns
from pixelproof.stats.weighted import WeightedShare, weighted_shares
from review.adjudication.queue import Case, cases, ruled_worlds
from review.models import Ruling
from review.reports.report import StudyReport

FLAGGED = "flagged"  # by a reviewer, with no ruling
_VALID, _CORRECTED, _UNFIT = "valid", "corrected", "unfit"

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
    """Over the fully reviewed instances of the random sample, or of a study of chosen ids."""

    def __init__(self, report: StudyReport) -> None:
        self.study, self._ledger, self._complete = report.study, report.ledger, report.total.complete
        self.noun, self.nouns = report.noun, report.nouns
        self.populations = {name: sizes["population"] for name, sizes in self.study.strata.items()}

    @cached_property
    def shares(self) -> dict[str, WeightedShare]:
        """By stage; empty until an instance is fully reviewed."""
        if not len(self._complete):
            return {}
        sizes = list(Counter(*columns(self.study.dataset.instances.all(), "task")).values())
        worlds = self._ledger.items["task"][self._complete].tolist()
        found = weighted_shares(
            self._strata, worlds, self._valid, populations=self.populations, cluster_sizes=sizes
        )
        return dict(zip(STAGES, found, strict=True))

    @property
    def is_clustered(self) -> bool:
        """Whether clustering applies: there are several worlds, and some have several instances."""
        return any(1 < share.clusters < share.clustered.n for share in self.shares.values())

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many instances are valid, by stage."""
        return dict(zip(STAGES, map(sum, self._valid), strict=True))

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
        """Those in force on the study's worlds, wherever they were made."""
        return Counter(standing.ruling for standing in self._standings)

    @cached_property
    def instance_rulings(self) -> Counter[str]:
        return Counter(filter(None, self._ledger.items["ruling"]))

    @property
    def adjudicated(self) -> bool:
        return bool(self.world_rulings or self.instance_rulings)

    @cached_property
    def ruled_here(self) -> tuple[int, int]:
        """Of the rulings in force, how many on instances and how many on worlds were made in this study."""
        on_instances = Ruling.objects.filter(instance__in=Instance.objects.filter(items__study=self.study))
        ruled = set(self._ledger.items["instance"][self._ledger.items["ruling"] != ""].tolist())
        latest = dict(on_instances.order_by("pk").values_list("instance", "study"))
        on_worlds = Ruling.objects.filter(standing__in=self._standings).order_by("pk")
        return (
            sum(latest.get(pk) == self.study.pk for pk in ruled),
            list(dict(on_worlds.values_list("standing", "study")).values()).count(self.study.pk),
        )

    @cached_property
    def _strata(self) -> list[str]:
        groups: list[str] = self._ledger.items["group"][self._complete].tolist()
        return groups if self.study.stratify_by else [""] * len(groups)

    @cached_property
    def _valid(self) -> list[list[bool]]:
        """For each stage, whether each instance is."""
        flagged, members = (self._ledger.flagged > 0).tolist(), self._complete.tolist()
        waiting = {case.id for case in self.queue if case.waiting}
        instances = self._ledger.items["instance"].tolist()
        outcomes = [self._outcome(at, open_flag=flagged[at] and instances[at] in waiting) for at in members]
        return [
            [not flagged[at] for at in members],
            [outcome == _VALID for outcome in outcomes],
            [outcome in (_VALID, _CORRECTED) for outcome in outcomes],
        ]

    def _outcome(self, at: int, *, open_flag: bool) -> str:
        final = self._ledger.finals.get(at)
        if final and final.left_out:
            return _UNFIT
        if open_flag:
            return FLAGGED
        return _CORRECTED if final and final.correction else _VALID

    @cached_property
    def _standings(self) -> list[Standing]:
        """Of the study's worlds that have a ruling."""
        items = self._ledger.items
        held = {version or task for version, task in zip(items["version"], items["task"], strict=True)}
        return [
            each
            for about, each in ruled_worlds(self.study).items()
            if (about.version_id or about.task) in held
        ]
