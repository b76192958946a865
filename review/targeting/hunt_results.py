"""What a hunt for single faults did and found, and what it probably left, for its report and its write-up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef

from pixelproof.markup import counted
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.suspects import hunt
from review.models import Assignment, Item, Ruling, Shortlist, Study
from review.suspects.listing import Suspects


@dataclass(frozen=True)
class Share:
    """Instances with a verdict. One is faulty if it is ruled so or, with no ruling, if half of its verdicts flag it."""

    reviewed: int
    faults: int


@dataclass(frozen=True)
class HuntResults:
    targeted: Share
    at_random: Share
    ruled: int  # of the faults, how many an adjudicator has upheld
    second_reviews: int | None  # None where the study calls for none
    models: int  # those whose answers the hunt had
    unseen: int  # instances of the dataset with no verdict and no ruling
    remaining: Estimate  # the faults among them
    next_yield: Estimate  # the faults among the `n` that are now the likeliest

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


def hunt_results(study: Study) -> HuntResults | None:
    """None for any other kind of study. The caller logs the look."""
    if not study.budget or study.hunt != Study.Hunt.INSTANCES:
        return None
    suspects = Suspects(study.dataset)
    found, heard = suspects.found, suspects.heard
    items = list(study.items.filter(role=Item.Role.REGULAR).values_list("instance", "targeted", "group"))
    judged: dict[bool, list[int]] = {True: [], False: []}
    weights, seconds = {}, 0
    for place, (_, targeted, group) in zip(
        found.places(row[0] for row in items).tolist(), items, strict=True
    ):
        reviews = heard[place].reviews if place in heard else []
        if verdicts := sum(review.study == study.pk and review.valid is not None for review in reviews):
            judged[targeted].append(place)
            seconds += verdicts > 1
            if not targeted:
                stratum = study.strata[group if study.stratify_by else ""]
                weights[place] = stratum["population"] / stratum["sampled"]

    unseen = found.in_question.copy()
    unseen[[place for place, each in heard.items() if each.verdicts]] = False
    in_reach = np.isin(
        found.ids, list(study.reserves.filter(at_random=False).values_list("instance", flat=True))
    )
    chances = suspects.chances
    new = _first_judged_in(study, suspects, judged[False])
    sample = hunt.RandomShare(
        np.array([heard[place].faulty for place in new], bool),
        suspects.before_review[new],
        np.array([weights[place] for place in new]),
    )
    reached = float(suspects.before_review[unseen & in_reach].max()) if (unseen & in_reach).any() else 1.0
    for_doubt, at_random = (
        Share(len(places), sum(bool(heard[at].faulty) for at in places)) for places in judged.values()
    )
    return HuntResults(
        for_doubt,
        at_random,
        ruled=sum(bool(heard[place].ruled_faulty) for places in judged.values() for place in places),
        second_reviews=seconds if study.second_on_doubt else None,
        models=Shortlist.objects.filter(study=study).values_list("contents__models", flat=True).first() or 0,
        unseen=int(unseen.sum()),
        remaining=hunt.remaining(chances[unseen], sample, reached=reached),
        next_yield=hunt.next_yield(chances[unseen]),
    )


def _first_judged_in(study: Study, suspects: Suspects, places: list[int]) -> list[int]:
    """Only these are like the instances that nobody has seen. A fault that was known before says nothing of those."""
    items = study.items.filter(targeted=False)
    asked = Assignment.objects.filter(item__study=study, item__instance=OuterRef("instance"))
    rulings = Ruling.objects.filter(instance__in=items.values("instance")).annotate(
        late=Exists(asked.filter(answered_at__lte=OuterRef("at")))
    )
    late = dict(rulings.order_by("-pk").values_list("instance", "late"))  # of each instance's first ruling

    def is_new(place: int) -> bool:
        heard = suspects.heard[place]
        first = next(review for review in heard.reviews if review.valid is not None)
        # A ruling that came with an import has no record here.
        ruled_before = heard.ruled_faulty is not None and not late.get(suspects.found.rows[place].id)
        return first.study == study.pk and not ruled_before

    return list(filter(is_new, places))


def _faults(estimate: Estimate) -> str:
    return f"{counted(round(estimate.value or 0), 'fault')} (95% interval {estimate.low:,.0f} to {estimate.high:,.0f})"


def _as_json(estimate: Estimate) -> dict[str, Any]:
    figures = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    rounded = {name: None if value is None else round(value, 1) for name, value in figures.items()}
    return rounded | {"n": estimate.n, "reason": estimate.reason}
