"""The judged instances that were drawn at random. They stand for those that nobody has seen."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
from django.db.models import Exists, OuterRef

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.apps.console.hooks import RandomReviews
from pixelproof.stats.suspects.rates import Array
from review.models import Assignment, Item, Ruling, Study
from review.suspects.listing import Suspects, look_at_suspects


def random_reviews(dataset: Dataset, actor: str) -> RandomReviews | None:
    """Over all the dataset's studies. One that left a stratum out is no sample of the whole."""
    reviewed = Assignment.objects.counted().filter(state=Assignment.State.DONE).exclude(Assignment.UNMATCHED)
    drawn = Item.objects.filter(targeted=False, study__dataset=dataset, pk__in=reviewed.values("item"))
    studies = [
        study
        for study in Study.objects.filter(pk__in=drawn.values("study"))
        if all(stratum["sampled"] or not stratum["population"] for stratum in study.strata.values())
    ]
    if not studies:
        return None
    suspects = look_at_suspects(dataset=dataset, actor=actor)
    weights, heirs = np.zeros(len(suspects.found.ids)), heirs_of(dataset)
    lost: dict[int, float] = {}
    for study in studies:
        groups = dict(drawn.filter(study=study).values_list("instance", "group"))
        groups = {
            heirs[pk].id if pk in heirs and heirs[pk].same_key else pk: each for pk, each in groups.items()
        }
        # Without those that an update has mended or removed, the rest would make the unseen look too good.
        gone = {pk: groups.pop(pk) for pk in list(compress(groups, ~suspects.found.holds(groups)))}
        by_place = dict(zip(suspects.found.places(groups).tolist(), groups.values(), strict=True))
        new = first_judged_in(study, suspects, list(by_place))
        if len(own := weights_of(study, [*(by_place[place] for place in new), *gone.values()])):
            own /= own.mean()  # so a review counts alike in a small study and in a large one
            weights[new] = own[: len(new)]
            lost |= zip(gone, own[len(new) :].tolist(), strict=True)
    return RandomReviews(suspects.found.ids, weights, suspects.before_review, lost) if weights.any() else None


def weights_of(study: Study, groups: Iterable[str]) -> Array:
    """How many instances each item of these groups stands for."""
    strata = (study.strata[group if study.stratify_by else ""] for group in groups)
    return np.array([each["population"] / each["sampled"] for each in strata])


def first_judged_in(study: Study, suspects: Suspects, places: list[int]) -> list[int]:
    """Only these are like the instances that nobody has seen. A fault that was known before says nothing of those."""
    items = study.items.filter(targeted=False)
    asked = Assignment.objects.filter(item__study=study, item__instance=OuterRef("instance"))
    rulings = Ruling.objects.filter(instance__in=items.values("instance")).annotate(
        late=Exists(asked.filter(answered_at__lte=OuterRef("at")))
    )
    late = dict(rulings.order_by("-pk").values_list("instance", "late"))  # of each instance's first ruling

    def is_new(place: int) -> bool:
        heard = suspects.heard[place]
        first = next((review for review in heard.reviews if review.finished), heard.reviews[0])
        # A ruling that came with an import has no record here.
        ruled_before = heard.ruled_faulty is not None and not late.get(suspects.found.rows[place].id)
        return first.study == study.pk and not ruled_before

    return list(filter(is_new, places))
