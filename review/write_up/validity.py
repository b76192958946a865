"""The valid share of a study's dataset, before and after adjudication."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count

from pixelproof.apps.catalog.models import Standing
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.stats.weighted import Observation, WeightedShare, weighted_share
from review.adjudication.queue import Case, cases, ruled_worlds
from review.adjudication.rulings import CORRECTED, INVALID, VALID
from review.models import Item
from review.reports.report import Report
from review.reports.results import Result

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

    def __init__(self, report: Report) -> None:
        self.study, self.results = report.study, report.total.complete
        self.populations = {name: sizes["population"] for name, sizes in self.study.strata.items()}

    @cached_property
    def shares(self) -> dict[str, WeightedShare]:
        """By stage; empty until an instance is fully reviewed."""
        sizes = list(
            self.study.dataset.instances.values("task").annotate(n=Count("pk")).values_list("n", flat=True)
        )
        found = {
            stage: weighted_share(self._observed[stage], populations=self.populations, cluster_sizes=sizes)
            for stage in STAGES
        }
        return {stage: share for stage, share in found.items() if share}

    @cached_property
    def strata(self) -> list[Stratum]:
        """The largest first."""
        reviewed = Counter(map(self._stratum, self.results))
        before, after = (
            Counter(each.stratum for each in self._observed[stage] if each.success)
            for stage in ("before", "after")
        )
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
        held = {about for about, _ in self._items.values()}
        return Counter(standing.ruling for about, standing in self._standings.items() if about in held)

    @cached_property
    def instance_rulings(self) -> Counter[str]:
        return Counter(ruling for _, ruling in self._items.values() if ruling)

    @property
    def adjudicated(self) -> bool:
        return bool(self.world_rulings or self.instance_rulings)

    @cached_property
    def _observed(self) -> dict[str, list[Observation]]:
        observed: dict[str, list[Observation]] = {stage: [] for stage in STAGES}
        for result in self.results:
            outcome = self._outcome(result)
            valid = (not result.flagged, outcome == VALID, outcome in (VALID, CORRECTED))
            for stage, success in zip(STAGES, valid, strict=True):
                observed[stage].append(Observation(self._stratum(result), result.world, success))
        return observed

    def _outcome(self, result: Result) -> str:
        """As in a release: nothing of a rejected world is valid, and otherwise the narrower ruling wins."""
        standing = self._standings.get(self._items[result.item_id][0])
        if standing and standing.ruling == Standing.Ruling.REJECTED:
            return INVALID
        if result.ruling:
            return result.ruling
        if standing:
            return CORRECTED if result.recorded_answer in standing.corrections else VALID
        return FLAGGED if result.flagged else VALID

    def _stratum(self, result: Result) -> str:
        return result.group if self.study.stratify_by else ""

    @cached_property
    def _standings(self) -> dict[Subject, Standing]:
        return ruled_worlds(self.study)

    @cached_property
    def _items(self) -> dict[int, tuple[Subject, str]]:
        regular = self.study.items.filter(role=Item.Role.REGULAR)
        rows = regular.values_list("pk", "instance__version", "instance__task", "instance__ruling")
        return {
            pk: (subject(version_id=version, dataset_id=self.study.dataset_id, task=task), ruling)
            for pk, version, task, ruling in rows.iterator(2000)
        }
