"""Practice items and attention checks: shown to every reviewer, and kept out of the statistics."""

import random
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from django.db.models import QuerySet

from pixelproof import answers
from pixelproof.answers import Kind, Target
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.errors import InputError
from review.models import Item, Reviewer, Study
from review.services.sampling import Candidate


def side_items(*, study: Study, spare: Sequence[Candidate], rng: random.Random) -> list[Item]:
    """Unsaved items, from instances outside the sample whose recorded answer is not in doubt."""
    items: list[Item] = []
    if not (wanted := study.practice_items + study.attention_checks):
        return items
    labels = Labels(study.dataset)
    for candidate in spare:
        instance = study.dataset.instances.get(pk=candidate.instance_id)
        if (label := labels.final(instance, Purpose.TRAINING)).left_out or label.correction:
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


def shown_target(item: Item) -> Target:
    """The answers that a reviewer is shown as recorded. An attention check shows its planted one.

    Where its task lists several accepted answers, a check borrows the list of the instance that its answer came from.
    """
    target = item.target
    if not item.planted_answer:
        return target
    borrowed: Sequence[str] = ()
    if len(target.accepted) > 1 and not target.form.options:
        lender = _siblings(item.instance).filter(answer=item.planted_answer).order_by("pk").first()
        borrowed = [each for each in lender.target.accepted[1:] if not target.accepts(each)] if lender else ()
    return Target(target.form, (item.planted_answer, *borrowed), metric=target.metric)


def instruction(reviewer: Reviewer, item: Item) -> str:
    """What the second step tells this reviewer to do. Prolific accepts only an attention check that says so."""
    if item.role == Item.Role.CHECK and reviewer.prolific_pid:
        return "This is an attention check. To pass it, flag the recorded answer as wrong."
    return ""


def _wrong_answer(instance: Instance, rng: random.Random) -> str | None:
    """An answer that looks like any other of its task, so that only attention tells it from the right one."""
    target, options = instance.target, instance.options
    if target.form.kind == Kind.MULTIPLE:
        size = len(answers.chosen_options(target.form.parse(target.answer) or "", options))
        size = max(1, min(size, len(options) - 1))
        possible = [answers.joined(rng.sample(options, size), options) for _ in range(20)]
    elif options:
        possible = list(options)
    else:
        possible = list(
            _siblings(instance).order_by("answer").values_list("answer", flat=True).distinct()[:50]
        )
    if target.form.kind in (Kind.INTEGER, Kind.NUMBER) and (right := _number(target.answer)) is not None:
        # An answer that is off by one, or by a rounding, is too easily the reviewer's own slip.
        near = Decimal(1) if target.form.kind == Kind.INTEGER else abs(right) / 10
        far = [each for each in possible if (value := _number(each)) is None or abs(value - right) > near]
        possible = far or [str(right + 3 if target.form.kind == Kind.INTEGER else 2 * right + 3)]
    wrong = [each for each in possible if each and not target.accepts(each)]
    return rng.choice(wrong) if wrong else None


def _siblings(instance: Instance) -> QuerySet[Instance]:
    return Instance.current.filter(
        dataset=instance.dataset_id, task=instance.task, answer_kind=instance.answer_kind, defect=""
    )


def _number(text: str) -> Decimal | None:
    try:
        value = Decimal(text)
    except InvalidOperation:
        return None
    return value if value.is_finite() and abs(value.adjusted()) < 100 else None
