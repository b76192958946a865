"""What evaluation does when the catalogue changes."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.console.hooks import register_heirs, register_new_metric
from pixelproof.apps.evaluations.models import Judgement, Response, Scoring
from pixelproof.apps.evaluations.services import responses
from pixelproof.infrastructure.batches import in_batches

_COPIED_AT_ONCE = 2000


@register_heirs
def hand_on_replies(heirs: QuerySet[Instance], tick: Callable[[], None]) -> None:
    """A model never saw the key, so its reply holds for the same question under another."""
    heir_of = dict(heirs.values_list("previous", "pk"))
    replies = responses.stored_replies().filter(instance__in=heirs.values("previous")).order_by("instance")
    for ids in in_batches(list(replies.values_list("pk", flat=True)), _COPIED_AT_ONCE):
        tick()
        batch = list(Response.objects.filter(pk__in=ids).select_related("judgement"))
        found = (
            Instance.objects.select_related("dataset")
            .defer("scene", "extra")
            .in_bulk({heir_of[each.instance_id] for each in batch})
        )
        _store_copies([each for each in batch if _hand_on(each, found[heir_of[each.instance_id]])])


def _hand_on(response: Response, heir: Instance) -> bool:
    """False where only a file's verdict by the old key said what the model did."""
    response.instance, response.cost, response.input_tokens = heir, 0, None
    if heir.change == Instance.Change.UNCHANGED:
        return True
    if response.scored_by == Response.BY_FILE and not response.reply:
        return False
    response.verdict = None
    responses.score(response, Scoring.STRICT if response.scored_by == Scoring.STRICT else Scoring.READ)
    return True


@transaction.atomic
def _store_copies(copies: list[Response]) -> None:
    readings = [(each, each.judgement) for each in copies if hasattr(each, "judgement")]
    for each in copies:
        each.pk = None
    Response.objects.bulk_create(copies)
    for response, reading in readings:
        reading.pk, reading.response, reading.cost = None, response, 0
    Judgement.objects.bulk_create(reading for _, reading in readings)


@register_new_metric
def score_by_new_metric(dataset: Dataset) -> None:
    """The metric decides what is right. Each reply is scored again in the way that it was scored before."""
    for batch in responses.loaded(
        list(responses.stored_replies(dataset_id=dataset.pk).values_list("pk", flat=True))
    ):
        changed = [
            each
            for each in batch
            if responses.score(
                each,
                Scoring.STRICT if each.scored_by == Scoring.STRICT else Scoring.READ,
                use_verdict=each.scored_by == Response.BY_FILE,
            )
        ]
        responses.save_scores(batch, changed)
