"""Gives unlabelled instances the answers on which their reviewers agree. Each label is a ruling like any other."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.errors import ConflictError
from pixelproof.markup import counted
from review.adjudication.plans import CORRECTED, Planned, plan
from review.adjudication.queue import unanimous
from review.adjudication.rulings import Adjudicator, Fate, foresee
from review.models import Assignment, Study
from review.services.log import record_look

State = Assignment.State


class FirstLabels(NamedTuple):
    labelled: int
    waiting: int  # still without a label: the cases, and those that want more reviews

    def __str__(self) -> str:
        return f"Labelled {counted(self.labelled, 'instance')}. Still without a label: {self.waiting:,}."


def foresee_agreed(study: Study) -> FirstLabels:
    """What `label_agreed` would do."""
    plans, lacking = _plans(study)
    return _counted(foresee(plans, overrule=False), lacking)


def label_agreed(*, study: Study, actor: str) -> FirstLabels:
    """It leaves alone an instance that anyone flagged, and one whose label was withdrawn."""
    record_look(study=study, actor=actor, what="the reviewers' agreement on first labels")
    plans, lacking = _plans(study)

    def check() -> None:
        if any(each.instance.ruling for each in plans):
            raise ConflictError(
                "Someone ruled on one of these instances meanwhile. Nothing was labelled: try again."
            )

    return _counted(Adjudicator(actor, study).rule_table(plans, overrule=False, check=check), lacking)


def _counted(fates: list[Fate], lacking: int) -> FirstLabels:
    return FirstLabels(fates.count(Fate.NEW), lacking - fates.count(Fate.NEW) - fates.count(Fate.REPEATS))


def _plans(study: Study) -> tuple[list[Planned], int]:
    """With the number of the study's instances that lack a label."""
    instances = study.dataset.instances.filter(Instance.UNLABELLED, ruling="", items__study=study)
    labels, given = Labels(study.dataset), _answers(study, instances)
    fewest = 2 if study.status == Study.Status.CLOSED else study.reviews_per_item
    plans, lacking = [], 0
    for instance in instances.defer("scene", "extra").iterator(2000):
        if (
            label := labels.final(instance)
        ).answer or label.ruled_on:  # by a ruling on a copy, or on its task
            continue
        lacking += 1
        if len(own := given[instance.pk]) >= fewest and (answer := unanimous(own, label.form)):
            reason = f"Its first label, on which {len(own)} reviewers agreed."
            plans.append(plan(instance, label, CORRECTED, answer=answer, reason=reason))
    return plans, lacking


def _answers(study: Study, instances: QuerySet[Instance]) -> dict[int, list[str | None]]:
    """By instance id. A review that flags, or whose verdict is still due, agrees with nothing."""
    reviews = Assignment.objects.counted().filter(
        item__study=study, item__instance__in=instances.values("pk"), state__in=[State.ANSWERED, State.DONE]
    )
    given: dict[int, list[str | None]] = defaultdict(list)
    for pk, answer, state, valid in reviews.order_by("pk").values_list(
        "item__instance", "answer", "state", "valid"
    ):
        given[pk].append(answer if state == State.DONE and valid is not False else None)
    return given
