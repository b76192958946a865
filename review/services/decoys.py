"""Practice items and attention checks: shown to every reviewer, and kept out of the statistics."""

import random
from collections.abc import Sequence

from pixelproof import answers
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.errors import InputError
from review.models import Item, Study
from review.services.sampling import Candidate


def side_items(*, study: Study, spare: Sequence[Candidate], rng: random.Random) -> list[Item]:
    """Unsaved items, from instances outside the sample whose recorded answer is not in doubt."""
    items: list[Item] = []
    if not (wanted := study.practice_items + study.attention_checks):
        return items
    labels = Labels(study.dataset)
    for candidate in spare:
        instance = Instance.objects.get(pk=candidate.instance_id)
        if labels.exclusion(instance) or labels.answer(instance) != instance.answer:
            continue
        if len(items) < study.practice_items:
            items.append(Item(study=study, instance=instance, role=Item.Role.PRACTICE))
        elif wrong := _wrong_answer(instance, rng):
            items.append(Item(study=study, instance=instance, role=Item.Role.CHECK, planted_answer=wrong))
        if len(items) == wanted:
            return items
    raise InputError(
        f"Only {len(items)} instances outside the sample can serve as practice items or attention checks, "
        f"and {wanted} are wanted. Take a smaller sample."
    )


def _wrong_answer(instance: Instance, rng: random.Random) -> str | None:
    """An answer that looks like any other of its task, so that only attention tells it from the right one."""
    kind, options = instance.answer_kind, instance.options
    if options:
        possible = list(options)
    else:
        siblings = Instance.objects.filter(dataset=instance.dataset_id, task=instance.task, answer_kind=kind)
        possible = list(siblings.order_by("answer").values_list("answer", flat=True).distinct()[:50])
    if kind == answers.Kind.INTEGER and (right := answers.parse(instance.answer, kind)):
        # Off by one is too easily the reviewer's own slip.
        near = {str(int(right) + step) for step in (-1, 0, 1)}
        possible = [each for each in possible if each not in near] or [str(int(right) + 3)]
    wrong = [each for each in possible if not answers.same(each, instance.answer, kind, options)]
    return rng.choice(wrong) if wrong else None
