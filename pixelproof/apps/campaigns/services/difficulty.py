"""Which worlds are hard. One that has failed a replay never is: like a suspect one, it has wrong labels."""

from collections.abc import Collection, Iterable, Sequence

from pixelproof.apps.catalog.models import Dataset, Replay
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.hard_worlds import hard_versions
from pixelproof.apps.evaluations.services.hardness import PANEL_SIZE, Hard, hardness_of_versions
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.evaluations.services.items import FIXED_DATASET
from pixelproof.apps.evaluations.services.scores import scores_of

_FEW = 500  # above this many worlds, reading every fixed instance as arrays is quicker than reading theirs


def judge(*, asked: Iterable[tuple[Sequence[Evaluator], Collection[int]]]) -> dict[int, bool]:
    """Takes panels, each with the versions that it judges. One that lacks a reply is left out."""
    asked = [(panel, versions) for panel, versions in asked if len(panel) == PANEL_SIZE and versions]
    if not asked or not (dataset := Dataset.objects.filter(name=FIXED_DATASET).first()):
        return {}
    found: dict[int, Hard] = {}
    if sum(len(versions) for _, versions in asked) <= _FEW:
        for panel, versions in asked:
            found |= {
                pk: each.status
                for pk, each in hardness_of_versions(version_ids=versions, panel=panel).items()
            }
    else:
        sheet = InstanceArrays(dataset)
        marks = scores_of(sheet)
        for panel, versions in asked:
            statuses = hard_versions(sheet=sheet, panel=[marks.get(member.pk) for member in panel])
            found |= {pk: statuses[pk] for pk in versions if pk in statuses}
    unsound = set(
        Replay.objects.filter(mode=Replay.Mode.FRESH, passed=False).values_list("version", flat=True)
    )
    return {
        pk: status == Hard.HARD and pk not in unsound
        for pk, status in found.items()
        if status != Hard.INCOMPLETE
    }
