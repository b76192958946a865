"""The agreement report of a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixelproof.stats.agreement import PairAgreement, pair_agreements, specific_agreement
from pixelproof.stats.intervals import Estimate
from review.models import Study
from review.models.assignments import FLAGS
from review.reports.results import outcome_names
from review.reports.review_arrays import ReviewArrays
from review.reports.reviewers import ReviewerQuality, reviewer_quality
from review.reports.slices import FLAGGED, Slice

MOST_PAIRS = 50

RARE_FLAGS = (
    "When flags are rare, reviewers agree on most instances by chance alone, so kappa and alpha come out low even "
    "where percent agreement, AC1 and PABAK are high: report one of each kind, with the agreement on flags."
)


@dataclass(frozen=True)
class FlagUse:
    flag: str
    reviews: int
    instances: Estimate  # the share that got it from anyone
    agreement: Estimate


class StudyReport:
    """Each part is worked out when it is first asked for."""

    def __init__(self, study: Study, *, pseudonyms: bool = False) -> None:
        self.study, self.pseudonyms = study, pseudonyms
        self.outcome_names = outcome_names(study)
        self.ledger = ReviewArrays(study, pseudonyms=pseudonyms)
        # Targeted instances were chosen for being doubtful, so they would bias every rate. A study of chosen
        # ids has no others, so its report describes them and claims nothing about the dataset.
        left_out = self.ledger.targeted & study.is_random_sample
        self.total = Slice.of("total", self.ledger, np.flatnonzero(~left_out))
        self.targeted = int(left_out.sum())

    @cached_property
    def groups(self) -> Sequence[Slice]:
        return self.total.by("group")

    @cached_property
    def experiments(self) -> Sequence[Slice]:
        return self._named("experiment")

    @cached_property
    def profiles(self) -> Sequence[Slice]:
        return self._named("profile")

    @cached_property
    def worlds(self) -> Sequence[Slice]:
        """The most flagged first."""
        return self.total.by("task", flagged_first=True)

    @cached_property
    def pairs(self) -> list[PairAgreement]:
        return pair_agreements(self.total.validity_ratings, most=MOST_PAIRS)

    @cached_property
    def flags(self) -> list[FlagUse]:
        return [self._use_of(flag) for flag in FLAGS]

    @cached_property
    def reviewers(self) -> list[ReviewerQuality]:
        return reviewer_quality(self.study, pseudonyms=self.pseudonyms)

    def _named(self, field: str) -> Sequence[Slice]:
        """Nothing where no instance has the field, as in an imported benchmark."""
        return self.total.by(field) if any(self.ledger.items[field][self.total.members]) else []

    def _use_of(self, flag: str) -> FlagUse:
        raised = self.ledger.raised[flag]
        ratings = self.total.ratings_of(raised)
        return FlagUse(
            flag=flag,
            reviews=int(ratings.label.sum()),
            instances=self.total.share_with(raised),
            agreement=specific_agreement(ratings, FLAGGED),
        )
