"""The agreement report of a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixelproof.markup import counted
from pixelproof.stats.agreement import PairAgreement, pair_agreements
from pixelproof.stats.intervals import Estimate
from review.models import Category
from review.models.assignments import FLAGS
from review.reports.account import Account
from review.reports.progress import Progress, progress
from review.reports.slices import Slice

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
    """The statistics of a study's account. Each part is worked out when it is first asked for."""

    def __init__(self, account: Account) -> None:
        self.account, self.study, self.arrays = account, account.study, account.arrays
        # Targeted instances were chosen for being doubtful, so they would bias every rate. A study of chosen
        # ids has no others, so its report describes them and claims nothing about the dataset.
        left_out = self.arrays.targeted & self.study.is_random_sample
        self.total = Slice.of("total", self.arrays, np.flatnonzero(~left_out))
        self.targeted = int(left_out.sum())

    @cached_property
    def progress(self) -> Progress:
        return progress(self.study)

    @cached_property
    def caveats(self) -> list[str]:
        """What a reader must know before quoting a rate."""
        found = []
        if not self.study.is_random_sample:
            found.append(
                f"These instances were {self.study.how_chosen}, not at random. The figures describe them alone, "
                "and say nothing about the rest of the dataset."
            )
        if self.targeted:
            left_out = int(self.arrays.sizes[self.arrays.targeted].sum())
            found.append(
                f"The rates leave out {counted(self.targeted, 'targeted instance')}, with "
                f"{counted(left_out, 'review')}: they were chosen for doubt, and would bias them."
            )
        if self.study.quick:
            found.append(self.verdicts_not_asked)
        if self.without_labels:
            found.append(self.without_labels)
        if later := self.account.rulings.later_rulings:
            found.append(later)
        return found

    @property
    def verdicts_not_asked(self) -> str:
        """What it means for the figures that the study was quick."""
        reviews = counted(len(self.arrays.item), "review")
        return (
            f"No verdict was asked in {self.arrays.without_verdict:,} of the {reviews}, "
            f"where the answer matched{' or had no label to match' * bool(self.without_labels)}. "
            "So “valid” means only that nobody flagged an instance, and there is no figure for agreement on validity."
        )

    @cached_property
    def without_labels(self) -> str:
        """What it means for the figures that some instances had no label. Empty if all had one."""
        if not (count := len(np.unique(self.arrays.item[self.arrays.unmatched]))):
            return ""
        return (
            f"Reviewers saw no recorded answer for {counted(count, 'instance')} that had no label. Those enter no "
            "accuracy, and for them “valid” speaks of the question and its images alone."
        )

    @cached_property
    def categories(self) -> dict[str, int]:
        """How many reviews name each kind of fault, the commonest first. Targeted instances count too."""
        return dict(Counter(filter(None, self.arrays.reviews["category"].tolist())).most_common())

    @property
    def category_labels(self) -> list[tuple[str, int]]:
        return [(Category(name).label, count) for name, count in self.categories.items()]

    @cached_property
    def accuracies(self) -> list[tuple[str, Estimate]]:
        """Against the answer that reviewers were shown, and in each other way that can differ from it."""
        total, corrected = self.total, self.account.rulings.shown
        found = [("Against the answer shown" if corrected else "Against the recorded answer", total.accuracy)]
        if total.same_answers:
            found.append(("Counting “Same answer” as right", total.accuracy_with_same_answers))
        if corrected or any(each.left_out or each.correction for each in self.arrays.finals.values()):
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
        return (
            []
            if self.total.why_no_agreement
            else pair_agreements(self.total.validity_ratings, most=MOST_PAIRS)
        )

    @cached_property
    def flags(self) -> list[FlagUse]:
        return [self._use_of(flag) for flag in FLAGS]

    def _named(self, field: str) -> Sequence[Slice]:
        """Nothing where no instance has the field, as in an imported benchmark."""
        return self.total.by(field) if any(self.arrays.items[field][self.total.members]) else []

    def _use_of(self, flag: str) -> FlagUse:
        raised = self.arrays.raised[flag]
        return FlagUse(
            flag, self.total.times(raised), self.total.share_with(raised), self.total.agreement_on(raised)
        )
