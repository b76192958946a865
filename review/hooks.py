"""What reviewers found, for the apps below this one. See `pixelproof.apps.console.hooks`."""

from django.db.models import Count, Q

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.labels import Label, Labels
from pixelproof.apps.console.hooks import (
    RandomReviews,
    ReviewTally,
    register_human_answers,
    register_random_reviews,
    register_review_tallies,
)
from review.adjudication.queue import cases_of_dataset
from review.models import Assignment, Study
from review.reports.rulings import final_labels
from review.services.log import record_look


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
    """Whether each is right after corrections; "I can't tell" is not.

    Targeted items are left out: they were chosen for being doubtful, so they would understate people.
    """
    answered = (
        Assignment.objects.counted()
        .with_blind_answer()
        .filter(item__study__dataset=dataset, item__targeted=False)
    )
    rows = list(answered.values_list("item__instance", "answer", "answer_matches"))
    if not rows:
        return []
    labels: dict[int, Label] = {}
    today = Labels(dataset)
    for study in Study.objects.filter(pk__in=answered.values("item__study")):
        labels |= final_labels(study, dataset, today)
        record_look(study=study, actor=actor, what="the reviewers' accuracy in the model report")
    return [(pk, labels[pk].accepts(said) if pk in labels else bool(matches)) for pk, said, matches in rows]


@register_random_reviews
def random_reviews(dataset: Dataset, actor: str) -> RandomReviews | None:
    from review.suspects import random_share  # noqa: PLC0415 - labels need only the tallies, and no SciPy

    return random_share.random_reviews(dataset, actor)
