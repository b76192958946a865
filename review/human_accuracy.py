"""The reviewers' blind answers, for the model report to set beside the models'."""

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.services.humans import register_human_answers
from pixelproof.apps.evaluations.services.items import ruled_items
from review.models import Assignment, Study
from review.services.log import record_look


@register_human_answers
def blind_answers(dataset: Dataset, actor: str) -> list[tuple[int, bool]]:
    """Whether each is right after corrections; "I can't tell" is not.

    Targeted items are left out: they were chosen for being doubtful, so they would understate people.
    """
    answered = (
        Assignment.objects.counted()
        .with_blind_answer()
        .filter(item__study__dataset=dataset, item__targeted=False)
    )
    rows = list(answered.values_list("item__instance", "answer", "answer_matches"))
    if not rows:
        return []
    for study in Study.objects.filter(pk__in=answered.values("item__study")):
        record_look(study=study, actor=actor, what="the reviewers' accuracy in the model report")
    ruled = ruled_items(dataset)

    def is_right(pk: int, answer: str, *, matches: bool) -> bool:
        return ruled[pk].is_right(answer, as_recorded=matches) if pk in ruled else matches

    return [
        (pk, said is not None and is_right(pk, said, matches=bool(matches))) for pk, said, matches in rows
    ]
