"""Applies the hard rule to the worlds of many campaigns, each with its own panel."""

from collections.abc import Collection, Iterable, Sequence

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.hardness import (
    PANEL_SIZE,
    Hard,
    hard_versions,
    hardness_of_versions,
)
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays, scores_of

_FEW = 500  # above this many worlds, reading every fixed instance as arrays is quicker than reading theirs


def judge(*, asked: Iterable[tuple[Sequence[Evaluator], Collection[int]]]) -> dict[int, bool]:
    """Takes panels, each with the versions that it judges. One that lacks a reply is left out."""
    asked = [(panel, versions) for panel, versions in asked if len(panel) == PANEL_SIZE and versions]
    if not asked or not (dataset := Dataset.objects.filter(name=Dataset.FIXED).first()):
        return {}
    found: dict[int, Hard] = {}
    if sum(len(versions) for _, versions in asked) <= _FEW:
        for panel, versions in asked:
            found |= {
                pk: each.status
                for pk, each in hardness_of_versions(version_ids=versions, panel=panel).items()
            }
    else:
        arrays = InstanceArrays(dataset)
        scores = scores_of(arrays)
        for panel, versions in asked:
            statuses = hard_versions(arrays=arrays, panel=[scores.get(member.pk) for member in panel])
            found |= {pk: statuses[pk] for pk in versions if pk in statuses}
    return {pk: status == Hard.HARD for pk, status in found.items() if status != Hard.INCOMPLETE}
