"""How each model did on each instance of a sheet."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from django.db import connection
from django.db.models import F
from numpy.typing import NDArray

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.console.columns import Column, integers
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.evaluations.services.items import ruled_ids
from pixelproof.vlm.replies import Status


class Scores(NamedTuple):
    status: dict[str, NDArray[np.bool_]]
    right: NDArray[np.bool_]  # after corrections

    @property
    def answered(self) -> NDArray[np.bool_]:
        return self.status[Status.SCORED] | self.status[Status.UNPARSEABLE]

    @property
    def asked(self) -> NDArray[np.bool_]:
        return self.answered | self.status[Status.REFUSED] | self.status[Status.FAILED]


def scores_of(sheet: InstanceArrays) -> dict[int, Scores]:
    """By the id of each evaluator that has a response in the dataset."""
    size, found = len(sheet.ids), {}
    if not size:
        return {}
    # One index answers this, with no join and no sorting. Adding 0 keeps SQLite from taking another for the range.
    place = F("instance") + 0 if connection.vendor == "sqlite" else F("instance")
    near = Response.objects.alias(at=place).filter(at__range=sheet.ids[[0, -1]].tolist())
    kinds = near.values_list("evaluator", "status", "correct").annotate(ids=Column("instance"))
    for evaluator, status, correct, ids in kinds:
        if len(places := sheet.locate(integers(ids))[0]):
            if evaluator not in found:
                found[evaluator] = Scores(
                    {each: np.zeros(size, bool) for each in Status}, np.zeros(size, bool)
                )
            found[evaluator].status[status][places] = True
            found[evaluator].right[places] = correct
    if found and (corrected := {pk: item for pk, item in sheet.ruled.items() if item.right != item.recorded}):
        rows = Response.objects.filter(instance__in=ruled_ids(sheet.dataset), evaluator__in=list(found))
        for evaluator, pk, answer in rows.values_list("evaluator", "instance", "answer"):
            if pk in corrected:
                found[evaluator].right[sheet.ids.searchsorted(pk)] = corrected[pk].is_right(
                    answer, as_recorded=False
                )
    return found


def response_counts(dataset_ids: Collection[int]) -> dict[int, list[int]]:
    """For each dataset, how many responses each evaluator that has any gave. A join would take five times as long."""
    held = Instance.objects.filter(dataset__in=dataset_ids).values_list("dataset").annotate(ids=Column("pk"))
    members = {dataset: integers(ids) for dataset, ids in held}
    counts = defaultdict(list)
    size = max((ids.max() for ids in members.values()), default=0) + 1
    for _, ids in Response.objects.values_list("evaluator").annotate(ids=Column("instance")):
        answered = np.bincount(integers(ids), minlength=size)
        for dataset, own in members.items():
            if count := int(answered[own].sum()):
                counts[dataset].append(count)
    return counts
