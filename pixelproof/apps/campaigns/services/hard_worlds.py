"""Applies the hard rule to many worlds, without loading the replies to those that plainly do not meet it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from pixelproof.apps.catalog.models import Replay
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services.hardness import PANEL_SIZE, Hard, hardness_of_versions
from pixelproof.apps.evaluations.services.items import FIVE, FIXED_DATASET
from pixelproof.apps.evaluations.services.tally import ANSWERED

_REPLIES = PANEL_SIZE * FIVE
_FEWEST_ERRORS = 4  # two models, each wrong twice


@dataclass(frozen=True)
class Judged:
    evaluated: set[int]  # the versions with all their replies
    hard: set[int]


def hard_among(*, versions: QuerySet[Any], panel: Sequence[Evaluator]) -> Judged:
    """`versions` gives the keys of world versions. One that has failed a replay is as doubtful as a suspect one."""
    replies = Response.objects.filter(
        evaluator__in=panel,
        status__in=ANSWERED,
        instance__dataset__name=FIXED_DATASET,
        instance__version__in=versions,
    )
    # A correction can make a reply wrong that was right by the record.
    may_be_wrong = (
        Q(correct=False)
        | Q(instance__ruling="corrected")
        | Q(instance__version__standing__ruling="corrected")
    )
    counts = replies.values_list("instance__version").annotate(Count("pk"), wrong=Count("pk", may_be_wrong))
    evaluated, unsure = set(), []
    for version, present, wrong in counts:
        if present > _REPLIES or (present == _REPLIES and wrong >= _FEWEST_ERRORS):
            unsure.append(version)
        elif present == _REPLIES:
            evaluated.add(version)
    found = hardness_of_versions(version_ids=unsure, panel=panel)
    unsound = Replay.objects.filter(version__in=versions, mode=Replay.Mode.FRESH, passed=False)
    return Judged(
        evaluated | {pk for pk, each in found.items() if each.status != Hard.INCOMPLETE},
        {pk for pk, each in found.items() if each.status == Hard.HARD}
        - {*unsound.values_list("version", flat=True)},
    )
