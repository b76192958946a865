"""The valid share of a study's dataset before and after adjudication, and the reviews that a precision needs."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q

from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.reach import WORLD
from pixelproof.errors import InputError
from pixelproof.infrastructure.columns import integers, packed_columns
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.weighted import WeightedShare, weighted_shares
from review.reports.report import StudyReport
from review.services.sampling import UNNAMED

DEFAULT_POINTS = 2.0
STAGES = {
    "before": "Before adjudication",
    "after": "After adjudication",
    "corrected": "With corrections applied",
}


class _Outcome(Enum):
    VALID = auto()
    CORRECTED = auto()  # by a ruling on it, on a copy or on its scene
    CORRECTED_WITH_WORLD = auto()
    FAULTY = auto()  # left out of scores, or flagged with no ruling


_VALID_AT = {
    "after": {_Outcome.VALID},
    "corrected": {_Outcome.VALID, _Outcome.CORRECTED, _Outcome.CORRECTED_WITH_WORLD},
}


class Known(NamedTuple):
    """Of the dataset's instances, in the sample or not: how many are known to be valid at a stage, and not to be."""

    valid: int
    not_valid: int
    instances: int

    def holding(self, estimate: Estimate) -> Estimate:
        """The estimate and its interval, moved into the range that these leave possible."""
        least, most = self.valid / self.instances, 1 - self.not_valid / self.instances
        value, low, high = (
            min(max(each or 0, least), most) for each in (estimate.value, estimate.low, estimate.high)
        )
        return replace(estimate, value=value, low=low, high=high)


@dataclass(frozen=True)
class StageShare:
    """The intervals are None for instances that were chosen by id, which estimate nothing."""

    estimate: Estimate  # of the strata that have reviews
    unclustered: Estimate
    whole_dataset: Estimate  # if the other strata might hold anything at all


@dataclass(frozen=True)
class Stratum:
    name: str
    population: int
    reviewed: int
    valid_before: int
    valid_after: int


@dataclass(frozen=True)
class Need:
    points: float  # half the interval's width, in percentage points
    instances: int | None  # None where no number would do
    reviews: int | None
    unclustered_instances: int | None
    advice: str


class ValidShare:
    """From the fully reviewed instances of the random sample, or of a study of chosen ids.

    What else the account knows of the dataset then bounds it, so that no estimate contradicts it.
    """

    def __init__(self, report: StudyReport) -> None:
        self.account, self.study, self._arrays = report.account, report.study, report.arrays
        self._sample = report.total.complete
        self._populations = {name: sizes["population"] for name, sizes in self.study.strata.items()}
        self.is_census = len(self._sample) >= sum(self._populations.values())

    @cached_property
    def stages(self) -> dict[str, StageShare]:
        """Empty until an instance is fully reviewed."""
        return {stage: self._stage(stage) for stage in self.sampled}

    @cached_property
    def sampled(self) -> dict[str, WeightedShare]:
        """By stage, what the sample alone says."""
        if not len(self._sample):
            return {}
        valid = dict(self._valid)
        if self._is_partial:
            # The sample's own corrections mend nothing outside it, so `_stage` adds those by their number.
            mended = (_Outcome.VALID, _Outcome.CORRECTED_WITH_WORLD)
            valid["corrected"] = [self._outcomes[at] in mended for at in self._sample.tolist()]
        found = weighted_shares(
            self._strata,
            self._arrays.world[self._sample].tolist(),
            list(valid.values()),
            populations=self._populations,
            cluster_sizes=self._task_sizes,
        )
        return dict(zip(valid, found, strict=True))

    @property
    def is_clustered(self) -> bool:
        """Whether clustering applies: there are several worlds, and some have several instances."""
        return any(1 < share.clusters < share.clustered.n for share in self.sampled.values())

    @cached_property
    def is_from_hunt(self) -> bool:
        """Whether the later stages come from a hunt's estimate of the faults that remain."""
        return bool((hunt := self.account.hunt) and hunt.remaining.value is not None)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many instances of the sample are valid, by stage."""
        return {stage: sum(valid) for stage, valid in self._valid.items()}

    @cached_property
    def strata(self) -> list[Stratum]:
        """The largest first."""
        reviewed = Counter(self._strata)
        before, after = (Counter(compress(self._strata, self._valid[stage])) for stage in ("before", "after"))
        return [
            Stratum(name, size, reviewed[name], before[name], after[name])
            for name, size in sorted(self._populations.items(), key=lambda pair: (-pair[1], pair[0]))
        ]

    def known(self, stage: str, within: set[int] | None = None) -> Known:
        """`within` narrows the dataset to the instances with these ids."""
        if stage == "before":
            flagged = (self._arrays.flagged > 0).tolist()
            judged = {
                pk: not flagged[at] for pk, at in self._held.items() if flagged[at] or self._complete[at]
            }
        else:
            judged = {pk: outcome in _VALID_AT[stage] for pk, outcome in self._known_outcomes.items()}
        tally = Counter(valid for pk, valid in judged.items() if within is None or pk in within)
        return Known(tally[True], tally[False], self._size if within is None else len(within))

    def need(self, points: float) -> Need | None:
        """For the share after adjudication, if more of the same worlds were reviewed in the same proportions."""
        if not (share := self.sampled.get("after")) or not self.study.is_random_sample:
            return None
        now, each, nouns = share.clustered, self.study.reviews_per_item, self.account.nouns
        instances, unclustered = (part.size_for(points / 100) for part in (now, share.unclustered))
        available = sum(stratum.population for stratum in self.strata if stratum.reviewed)
        wanted = f"±{points:g} points"
        if instances is None:
            advice = (
                f"No number of reviews of these {share.clusters} {nouns} reaches {wanted} for {nouns} in general. "
                f"They differ so much that such an interval stays at about ±{100 * now.best_half_width:.1f}: add "
                f"{nouns}, or mend the wrong ones."
            )
        elif instances == now.n:
            advice = f"The study has reached {wanted}: it stands at ±{100 * now.half_width(now.n):.2f}."
        else:
            advice = (
                f"{wanted} needs about {instances * each:,} reviews of {instances:,} instances: "
                f"{(instances - now.n) * each:,} reviews more."
            )
            if instances > available:
                advice += f" The dataset has only {available:,} to draw from. With all reviewed, its share is a count."
        return Need(points, instances, None if instances is None else instances * each, unclustered, advice)

    def _stage(self, stage: str) -> StageShare:
        share = self.sampled[stage]
        if not self.study.is_random_sample:
            return StageShare(*[Estimate(share.clustered.value, None, None, n=share.clustered.n)] * 3)
        # What rulings had kept out of the draw is not valid, and no reviewer could flag it.
        drawn_from = 1.0 if stage == "before" else self._drawn_from
        intervals = (share.clustered.estimate, share.unclustered.estimate)
        if self.is_census:
            # The share is a count, and its interval is for further instances that are made alike.
            clustered, unclustered = (_moved(each, times=drawn_from, plus=0) for each in intervals)
            return StageShare(clustered, unclustered, clustered)
        if stage != "before" and self.is_from_hunt:
            return StageShare(*[self._from_hunt(self.known(stage), share.clustered.n)] * 3)
        covered = self._covered_ids
        known = self.known(stage, covered)
        corrected = [pk for pk, outcome in self._known_outcomes.items() if outcome == _Outcome.CORRECTED]
        added = sum(covered is None or pk in covered for pk in corrected) * (stage == "corrected")
        clustered, unclustered = (
            known.holding(_moved(each, times=drawn_from, plus=added / known.instances)) for each in intervals
        )
        if covered is None:
            return StageShare(clustered, unclustered, clustered)
        low, high = (clustered.low or 0) * share.covered, 1 - (1 - (clustered.high or 0)) * share.covered
        whole = self.known(stage).holding(replace(clustered, low=low, high=high))
        return StageShare(clustered, unclustered, whole)

    @cached_property
    def _drawn_from(self) -> float:
        """The part of the reviewed strata that rulings had not kept out of the draw."""
        strata = [self.study.strata[name] for name in set(self._strata)]
        eligible = sum(sizes["population"] for sizes in strata)
        part: float = eligible / (eligible + sum(sizes.get("left_out", 0) for sizes in strata))
        if self.study.stratify_by == "world" and self._covered_ids is None:
            # A world that was wholly kept out is no stratum at all.
            rows = [row for row, label in self.account.rulings.beyond if label.left_out]
            part *= (
                1
                - sum(row.task not in self._populations and not row.supersedes_id for row in rows)
                / self._size
            )
        return part

    def _from_hunt(self, known: Known, n: int) -> Estimate:
        hunt = self.account.hunt
        assert hunt
        found, left = known.not_valid + hunt.flagged_elsewhere, hunt.remaining
        value, low, high = (
            max(0.0, 1 - (found + (faults or 0)) / known.instances)
            for faults in (left.value, left.high, left.low)
        )
        return Estimate(value, low, high, n=n)

    @property
    def _is_partial(self) -> bool:
        return self.study.is_random_sample and not self.is_census

    @cached_property
    def _strata(self) -> list[str]:
        groups: list[str] = self._arrays.items["group"][self._sample].tolist()
        return groups if self.study.stratify_by else [""] * len(groups)

    @cached_property
    def _valid(self) -> dict[str, list[bool]]:
        """For each stage, whether each instance of the sample is."""
        outcomes = [self._outcomes[at] for at in self._sample.tolist()]
        later = {stage: [each in valid for each in outcomes] for stage, valid in _VALID_AT.items()}
        return {"before": (self._arrays.flagged[self._sample] == 0).tolist(), **later}

    @cached_property
    def _outcomes(self) -> list[_Outcome]:
        """Of every item."""
        outcomes = [_Outcome.VALID] * len(self._arrays.sizes)
        for at, label in self._arrays.finals.items():
            outcomes[at] = _outcome_of(label)
        flagged = [case.id for case in self.account.rulings.cases if case.waiting and case.flagged_by]
        for at in np.flatnonzero(np.isin(self._arrays.items["instance"].astype(int), flagged)).tolist():
            outcomes[at] = _Outcome.FAULTY
        return outcomes

    @cached_property
    def _complete(self) -> list[bool]:
        return list(self._arrays.complete.tolist())

    @cached_property
    def _held(self) -> dict[int, int]:
        """The places of the items by instance id, without fresh instances and rewrites."""
        items = self._arrays.items
        own = (items["dataset"] == self.study.dataset_id) & ~items["supersedes"].astype(bool)
        return dict(zip(items["instance"][own].tolist(), np.flatnonzero(own).tolist(), strict=True))

    @cached_property
    def _known_outcomes(self) -> dict[int, _Outcome]:
        """By instance id, for every instance of the dataset that is fully reviewed, flagged, ruled on or defective."""
        found = {
            row.id: outcome
            for row, label in self.account.rulings.beyond
            if ((outcome := _outcome_of(label)) != _Outcome.VALID or label.ruling) and not row.supersedes_id
        }
        outcomes = self._outcomes
        return found | {
            pk: outcomes[at]
            for pk, at in self._held.items()
            if self._complete[at] or outcomes[at] != _Outcome.VALID
        }

    @cached_property
    def _task_sizes(self) -> list[int]:
        """A rewrite is a mend, and no further instance."""
        tasks = self.study.instances.values_list("task").annotate(size=Count("*"))  # from an index alone
        sizes = Counter(dict(tasks)) - Counter(dict(tasks.filter(supersedes__gt=0)))
        return list(sizes.values())

    @property
    def _size(self) -> int:
        return sum(self._task_sizes)

    @cached_property
    def _covered_ids(self) -> set[int] | None:
        """Of the dataset's instances in strata that have reviews. None if all strata have."""
        if len(covered := set(self._strata)) == len(self._populations):
            return None
        field = "task" if self.study.stratify_by == "world" else self.study.stratify_by
        names = ["" if name == UNNAMED else name for name in covered]
        rows = self.study.instances.filter(Q((f"{field}__in", names)), supersedes=None)
        return set(integers(packed_columns(rows, "pk")[0]).tolist())


def checked_points(given: str | float) -> float:
    try:
        points = float(given)
    except ValueError:
        points = 0
    if not 0.01 <= points <= 50:
        raise InputError(f"The precision is a number of percentage points from 0.01 to 50, not {given!r}.")
    return points


def _outcome_of(label: Label) -> _Outcome:
    if label.came_unlabelled and not (label.left_out and label.ruled_on):
        return _Outcome.VALID
    if label.left_out:
        return _Outcome.FAULTY
    if not label.is_corrected:
        return _Outcome.VALID
    return _Outcome.CORRECTED_WITH_WORLD if label.ruled_on == WORLD else _Outcome.CORRECTED


def _moved(estimate: Estimate, *, times: float, plus: float) -> Estimate:
    value, low, high = ((each or 0) * times + plus for each in (estimate.value, estimate.low, estimate.high))
    return replace(estimate, value=value, low=low, high=high)
