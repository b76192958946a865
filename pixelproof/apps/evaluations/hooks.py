"""What evaluation does when the catalogue changes."""

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.hooks import register_new_metric
from pixelproof.apps.evaluations.models import Response, Scoring
from pixelproof.apps.evaluations.services import responses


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
