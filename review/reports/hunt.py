"""What a hunt for single faults did and found, and what it probably left, for its report and its write-up."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Max, Q

from pixelproof.apps.catalog.services.reach import WORLD, EarlierRulings
from pixelproof.markup import counted
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.suspects import hunt
from review.models import Shortlist
from review.reports.review_arrays import ReviewArrays
from review.reports.rulings import StudyRulings
from review.suspects.clues import Scope
from review.suspects.listing import Suspects
from review.suspects.random_share import first_judged_in, weights_of


@dataclass(frozen=True)
class Finds:
    """Instances with a verdict. A ruling that reaches one says if it is faulty. Without one, half must flag it."""

    reviewed: int
    faults: int


@dataclass(frozen=True)
class HuntResults:
    targeted: Finds
    at_random: Finds
    ruled: int  # of the faults, how many an adjudicator has upheld
    second_reviews: int | None  # None where the study calls for none
    models: int  # those whose answers the hunt had
    unseen: int  # instances of the dataset with no verdict and no ruling
    remaining: Estimate  # the faults among them
    next_yield: Estimate  # the faults among the `n` that are now the likeliest
    flagged_elsewhere: (
        int  # instances that it did not review, which other studies found faulty and nobody ruled on
    )

    @property
    def faults(self) -> int:
        return self.targeted.faults + self.at_random.faults

    @property
    def method(self) -> list[str]:
        evidence = f"the answers of {counted(self.models, 'model')}, " if self.models else ""
        sentences = [
            f"The study was a hunt for single faulty instances. It reviewed "
            f"{counted(self.targeted.reviewed, 'instance')} chosen for their probability of being faulty, and "
            f"{self.at_random.reviewed:,} from a random sample that was set apart beforehand.",
            f"That probability came from {evidence}checks of the rows themselves and the reviews so far, and was "
            "worked out again for each round.",
            "Reviewers were shown no suggestion, nor how an instance was chosen, and no model set a label.",
        ]
        if self.second_reviews:
            sentences.append(
                f"A second review was made only where the first disagreed or flagged: of "
                f"{counted(self.second_reviews, 'instance')}."
            )
        if self.models:
            sentences.append(
                "Faults that the models pointed to were the likeliest to be found, so mending them tends to favour "
                "those models."
            )
        return sentences

    @property
    def findings(self) -> list[str]:
        sentences = [
            f"{self.targeted.faults:,} of the {self.targeted.reviewed:,} targeted instances and "
            f"{self.at_random.faults:,} of the {self.at_random.reviewed:,} random ones were found faulty."
        ]
        if flagged := self.faults - self.ruled:
            sentences.append(
                f"{flagged:,} of these {'rests' if flagged == 1 else 'rest'} on reviewers' flags, with no ruling yet. "
                "Mistaken flags raise this count and the estimates."
            )
        if not self.unseen:
            return [*sentences, "No instance is left unseen."]
        if self.remaining.value is None:
            sentences.append(f"The faults that remain cannot be estimated. {self.remaining.reason}")
        else:
            sentences.append(
                f"By the random sample, the {counted(self.unseen, 'instance')} that nobody has judged "
                f"{'holds' if self.unseen == 1 else 'hold'} about {_faults(self.remaining)}."
            )
        return [
            *sentences,
            f"By the ranking, the next {counted(self.next_yield.n, 'targeted review')} would find about "
            f"{_faults(self.next_yield)}.",
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "targeted": vars(self.targeted),
            "random": vars(self.at_random),
            "ruled": self.ruled,
            "second_reviews": self.second_reviews,
            "models": self.models,
            "unseen": self.unseen,
            "remaining": _as_json(self.remaining),
            "next_100": _as_json(self.next_yield),
        }


def hunt_results(arrays: ReviewArrays, rulings: StudyRulings) -> HuntResults:
    study, reviewed = arrays.study, arrays.sizes > 0
    ruled, faulty = _faults_found(arrays, rulings)
    suspects = Suspects(study.dataset, _at_the_close(rulings))
    found, heard = suspects.found, suspects.heard
    places = found.places(arrays.items["instance"])

    open_here = found.in_question.copy()
    open_here[places[reviewed]] = False
    elsewhere = [place for place, each in heard.items() if each.verdicts and open_here[place]]
    unseen = open_here.copy()
    unseen[elsewhere] = False

    # A ruling on a whole task has mended the like faults that nobody saw, so those say nothing of what remains.
    drawn = [
        at
        for at in np.flatnonzero(reviewed & ~arrays.targeted).tolist()
        if at not in arrays.finals or arrays.finals[at].ruled_on != WORLD
    ]
    first_here = set(first_judged_in(study, suspects, places[drawn].tolist()))
    new = [at for at in drawn if places[at] in first_here]
    weights = weights_of(study, arrays.items["group"][new])
    sample = hunt.RandomShare(faulty[new], suspects.before_review[places[new]], weights)
    reserves = study.reserves.filter(at_random=False).values_list("instance", flat=True)
    in_reach = unseen & np.isin(found.ids, list(reserves))
    reached = float(suspects.before_review[in_reach].max()) if in_reach.any() else 1.0

    defective = sum(bool(found.rows[place].defect) for place in np.flatnonzero(unseen).tolist())
    remaining = _at_least(hunt.remaining(suspects.chances[unseen], sample, reached=reached), defective)
    targeted, at_random = (
        Finds(int((reviewed & part).sum()), int((faulty & part).sum()))
        for part in (arrays.targeted, ~arrays.targeted)
    )
    return HuntResults(
        targeted,
        at_random,
        ruled=int((faulty & ruled).sum()),
        second_reviews=int((arrays.sizes > 1).sum()) if study.second_on_doubt else None,
        models=Shortlist.objects.filter(study=study).values_list("contents__models", flat=True).first() or 0,
        unseen=int(unseen.sum()),
        remaining=remaining,
        next_yield=_no_more_than(hunt.next_yield(suspects.chances[unseen]), remaining),
        flagged_elsewhere=sum(bool(heard[place].faulty) for place in elsewhere),
    )


def _at_the_close(rulings: StudyRulings) -> Scope:
    """Later studies and later models' answers are no part of a closed hunt, and neither are later rewrites."""
    study, closed_at = rulings.study, rulings.closed_at
    if not closed_at:
        return Scope(EarlierRulings(rows_at=study.created_at))
    held = [each.aggregate(last=Max("instance"))["last"] or 0 for each in (study.items, study.reserves)]
    recorded = study.instances.filter(supersedes=None).aggregate(last=Max("pk"))["last"]
    return Scope(
        rulings=rulings.earlier,
        instances=Q(pk__lte=max(recorded, *held)),
        reviews=Q(item__study=study) | Q(item__study__lt=study.pk, submitted_at__lte=closed_at),
        responses=Q(created_at__lte=closed_at),
    )


def _faults_found(arrays: ReviewArrays, rulings: StudyRulings) -> tuple[Any, Any]:
    """For each item: whether a ruling settles it, and whether it was reviewed and found faulty."""
    ruled, changed = np.zeros((2, len(arrays.sizes)), bool)
    for at, label in arrays.finals.items():
        shown = rulings.shown.get(arrays.items["instance"][at], label.recorded)
        changed[at] = bool(label.ruled_on and label.left_out) or label.target != shown
        ruled[at] = bool(label.ruling or (label.ruled_on and changed[at]))
    places = {pk: at for at, pk in enumerate(arrays.items["instance"].tolist())}
    for case in rulings.cases:
        ruled[places[case.id]] = not case.waiting or (ruled[places[case.id]] and not case.reopened)
    return ruled, (arrays.sizes > 0) & np.where(ruled, changed, 2 * arrays.flagged >= arrays.sizes)


def _at_least(faults: Estimate, known: int) -> Estimate:
    if faults.value is None:
        return faults
    value, low, high = (max(each or 0, known) for each in (faults.value, faults.low, faults.high))
    return replace(faults, value=value, low=low, high=high)


def _no_more_than(part: Estimate, whole: Estimate) -> Estimate:
    """Further reviews cannot find more faults than there are."""
    if whole.value is None:
        return part
    value, low, high = (min(getattr(part, end), getattr(whole, end)) for end in ("value", "low", "high"))
    return replace(part, value=value, low=low, high=high)


def _faults(estimate: Estimate) -> str:
    return f"{counted(round(estimate.value or 0), 'fault')} (95% interval {estimate.low:,.0f} to {estimate.high:,.0f})"


def _as_json(estimate: Estimate) -> dict[str, Any]:
    figures = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    rounded = {name: None if value is None else round(value, 1) for name, value in figures.items()}
    return rounded | {"n": estimate.n, "reason": estimate.reason}
