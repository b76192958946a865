"""People's blind answers to a dataset, over all its studies, scored by today's final labels."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.apps.catalog.services.labels import Labels
from review.models import Assignment, Study
from review.reports.rulings import final_labels
from review.services.log import record_look


class HumanAnswer(NamedTuple):
    instance: int
    right: bool  # "I can't tell" is not
    score: float  # by the dataset's metric


def human_answers(dataset: Dataset, *, actor: str, what: str) -> list[HumanAnswer]:
    """Each study that is not closed logs a look at `what`.

    Targeted instances are left out, since they were chosen for being doubtful and would understate people. So is a
    second answer that was called in on doubt, which would give a wrong answer a second try. An answer to a
    retired instance counts for its heir.
    """
    answered = Assignment.objects.counted().with_blind_answer()
    is_second = Exists(answered.filter(item=OuterRef("item"), pk__lt=OuterRef("pk")))
    fair = answered.filter(
        Q(item__study__second_on_doubt=False) | ~is_second, item__study__dataset=dataset, item__targeted=False
    )
    if not (
        rows := list(
            fair.values_list("item__instance", "answer", "answer_matches", "item__instance__retired_in")
        )
    ):
        return []
    labels: dict[int, Label] = {}
    today = Labels(dataset)
    for study in Study.objects.filter(pk__in=fair.values("item__study")):
        labels |= final_labels(study, dataset, today)
        record_look(study=study, actor=actor, what=what)
    heirs = heirs_of(dataset)
    if heirs:
        successors = today.each(dataset.instances.filter(previous__gt=0))
        labels |= {row.id: label for row, label in successors}
    current = [
        (heirs[pk].id if retired else pk, said, matches)
        for pk, said, matches, retired in rows
        if not retired or pk in heirs
    ]
    return [
        HumanAnswer(pk, labels[pk].accepts(said), labels[pk].score(said))
        if pk in labels
        else HumanAnswer(pk, bool(matches), float(bool(matches)))
        for pk, said, matches in current
    ]
