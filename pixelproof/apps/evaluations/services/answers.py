"""The models' answers, for whatever sets them beside the human ones."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.evaluations.models import Response
from pixelproof.infrastructure.columns import columns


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


def scored_answers(*, instances: QuerySet[Instance]) -> dict[int, list[str]]:
    """The same without who gave them, in no order: several times faster, for very many instances."""
    rows = Response.objects.readings().filter(instance__in=instances)
    found = defaultdict(list)
    for instance_id, answer in zip(*columns(rows, "instance", "answer"), strict=True):
        found[instance_id].append(answer)
    return found
