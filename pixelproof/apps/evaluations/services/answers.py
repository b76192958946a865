"""The models' answers, for whatever sets them beside the human ones."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.evaluations.models import Response


class ModelAnswer(NamedTuple):
    evaluator: str
    answer: str
    correct: bool  # by the recorded answer, before any correction


def model_answers(*, instances: QuerySet[Instance] | Iterable[int]) -> dict[int, list[ModelAnswer]]:
    """Every answer that was read, by instance id. Models that saw no images are left out."""
    rows = (
        Response.objects.readings()
        .filter(instance__in=instances)
        .order_by("evaluator__name")
        .values_list("instance", "evaluator__name", "answer", "correct")
    )
    found = defaultdict(list)
    for instance_id, evaluator, answer, correct in rows.iterator(chunk_size=5000):
        found[instance_id].append(ModelAnswer(evaluator, answer, correct))
    return dict(found)
