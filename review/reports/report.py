"""The agreement report of a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixelproof.markup import counted
from pixelproof.stats.agreement import PairAgreement, pair_agreements, specific_agreement
from pixelproof.stats.intervals import Estimate
from review.models import Category, Study
from review.models.assignments import FLAGS
from review.reports.progress import Progress, progress
from review.reports.results import outcome_names
from review.reports.review_arrays import ReviewArrays
from review.reports.reviewers import ReviewerQuality, reviewer_quality
from review.reports.slices import FLAGGED, Slice
from review.targeting.hunt_results import HuntResults, hunt_results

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
    def progress(self) -> Progress:
        return progress(self.study)

    @cached_property
    def hunt(self) -> HuntResults | None:
        """Of a hunt for single wrong labels."""
        return hunt_results(self.study)

    @cached_property
    def noun(self) -> str:
        """What to call a family of instances: an imported benchmark has tasks, not worlds."""
        generated = {version is not None for version in self.ledger.items["version"].tolist()}
        return "world" if generated == {True} else "world or task" if True in generated else "task"

    @property
    def nouns(self) -> str:
        return " or ".join(f"{word}s" for word in self.noun.split(" or "))

    @cached_property
    def caveats(self) -> list[str]:
        """What a reader must know before quoting a rate."""
        found = []
        if not self.study.is_random_sample:
            found.append(
                "These instances were chosen by id, not at random. The figures describe them alone, and say "
                "nothing about the rest of the dataset."
            )
        if self.targeted:
            left_out = int(self.ledger.sizes[self.ledger.targeted].sum())
            found.append(
                f"The rates leave out {counted(self.targeted, 'targeted instance')}, with "
                f"{counted(left_out, 'review')}: they were chosen for doubt, and would bias them."
            )
        if self.study.second_on_doubt:
            found.append(
                "Only doubtful instances got a second review, so agreement here is lower than it would be over all."
            )
        return found

    @cached_property
    def categories(self) -> dict[str, int]:
        """How many reviews name each kind of fault, the commonest first. Targeted instances count too."""
        return dict(Counter(filter(None, self.ledger.reviews["category"].tolist())).most_common())

    @property
    def category_labels(self) -> list[tuple[str, int]]:
        return [(Category(name).label, count) for name, count in self.categories.items()]

    @cached_property
    def accuracies(self) -> list[tuple[str, Estimate]]:
        """Against the recorded answer, and in each other way that can differ from it."""
        total = self.total
        found = [("Against the recorded answer", total.accuracy)]
        if total.same_answers:
            found.append(("Counting “Same answer” as right", total.accuracy_with_same_answers))
        if any(each.left_out or each.correction for each in self.ledger.finals.values()):
            found.append(("Against the final labels", total.final_accuracy))
        return found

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
