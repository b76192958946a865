"""What reviewers found, for the apps below this one. See `pixelproof.apps.console.hooks`."""

from django.db.models import Count, Q

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.hooks import (
    RandomReviews,
    ReviewTally,
    register_human_answers,
    register_random_reviews,
    register_review_tallies,
    register_ruling_reasons,
    register_updated,
)
from review.adjudication.queue import cases_of_dataset
from review.models import Assignment, Ruling, Study
from review.reports.human_answers import human_answers
from review.services import slots


@register_ruling_reasons
def ruling_reasons(dataset: Dataset) -> dict[int, str]:
    return dict(
        Ruling.objects.filter(instance__dataset=dataset).order_by("pk").values_list("instance", "reason")
    )


@register_review_tallies
def tallies(dataset: Dataset) -> dict[int, ReviewTally]:
    rows = (
        Assignment.objects.counted()
        .filter(item__instance__dataset=dataset, state=Assignment.State.DONE)
        .values_list("item__instance", "item__study", "item__study__reviews_per_item")
        .annotate(reviews=Count("pk"), flagged=Count("pk", filter=Q(valid=False)))
    )
    cases = cases_of_dataset(dataset)
    disputed, waiting = {case.id for case in cases}, {case.id for case in cases if case.waiting}
    found: dict[int, ReviewTally] = {}
    for pk, _, wanted, reviews, flags in rows:
        before = found.get(pk, ReviewTally())
        complete = before.complete or reviews >= wanted
        found[pk] = ReviewTally(
            before.reviews + reviews, before.flags + flags, complete, pk in disputed, pk in waiting
        )
    return found


@register_human_answers
def blind_answers(dataset: Dataset, actor: str) -> list[tuple[int, bool]]:
    answers = human_answers(dataset, actor=actor, what="the reviewers' accuracy in the model report")
    return [(each.instance, each.right) for each in answers]


@register_random_reviews
def random_reviews(dataset: Dataset, actor: str) -> RandomReviews | None:
    from review.suspects import random_share  # noqa: PLC0415 - labels need only the tallies, and no SciPy

    return random_share.random_reviews(dataset, actor)


@register_updated
def withdraw_outdated(dataset: Dataset) -> None:
    for study in dataset.studies.exclude(status=Study.Status.CLOSED):
        slots.withdraw_outdated(study)
