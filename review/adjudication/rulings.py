"""Records rulings in the catalogue, where exports and reports read them, and in the study's log."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from pixelproof import answers
from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.standings import standing_of, subject_of
from pixelproof.errors import ConflictError, InputError
from review.adjudication.evidence import world_instances
from review.models import Study
from review.services import log
from review.services.reviewing import checked_text

VALID, INVALID, CORRECTED, WITHDRAWN = RULINGS = ("valid", "invalid", "corrected", "withdrawn")
ON_INSTANCE, ON_WORLD = "ruled on an instance", "ruled on a world"

Form = tuple[str, tuple[str, ...]]  # an answer's kind and options


def rule_instance(
    *,
    study: Study,
    instance: Instance,
    ruling: str,
    actor: str,
    answer: str = "",
    note: str = "",
    seen: str | None = None,
) -> None:
    """Makes, changes or withdraws the ruling. `seen` is the one on screen, so that a stale tab undoes nothing."""
    _check(ruling, corrects=bool(answer.strip()))
    note = checked_text(note, "note")
    right = _right_answer(instance, answer) if ruling == CORRECTED else ""
    new = {"ruling": "" if ruling == WITHDRAWN else ruling, "corrected_answer": right}
    with transaction.atomic():
        row = Instance.objects.select_for_update().get(pk=instance.pk)
        if was := _change(row, new, seen=seen, note=note):
            log.record(
                study=study,
                actor=actor,
                action=ON_INSTANCE,
                detail=_detail(instance.key, f"{ruling} to {right}" if right else ruling, note),
                data={"instance": instance.pk, "key": instance.key, **new, "was": was, "note": note},
            )
    vars(instance).update(new)


def rule_world(
    *,
    study: Study,
    instance: Instance,
    ruling: str,
    actor: str,
    corrections: Mapping[str, str] | None = None,
    note: str = "",
    seen: str | None = None,
) -> Standing:
    """The same for the instance's whole world. `corrections` maps recorded answers to right ones."""
    _check(ruling, corrects=bool(corrections))
    note = checked_text(note, "note")
    mapped = _checked_corrections(instance, corrections) if corrections else {}
    stored = {WITHDRAWN: "", INVALID: Standing.Ruling.REJECTED.value}.get(ruling, ruling)
    new = {"ruling": stored, "corrections": mapped}
    with transaction.atomic():
        standing = Standing.objects.select_for_update().get(pk=standing_of(subject_of(instance)).pk)
        if was := _change(standing, new, seen=seen, note=note):
            log.record(
                study=study,
                actor=actor,
                action=ON_WORLD,
                detail=_detail(instance.task, ruling, note),
                data={
                    "world": instance.task,
                    "version": instance.version_id,
                    **new,
                    "was": was,
                    "note": note,
                },
            )
    return standing


def answer_forms(instance: Instance) -> dict[str, set[Form]]:
    """For each recorded answer of its world, the kinds and options of the questions that have it."""
    forms: dict[str, set[Form]] = {}
    rows = world_instances(instance).values_list("answer", "answer_kind", "options").distinct()
    for recorded, kind, options in rows:
        forms.setdefault(recorded, set()).add((kind, tuple(options)))
    return forms


def fit_for_all(answer: str, forms: Iterable[Form]) -> str | None:
    """The answer in its tidy form, if that is the same possible answer to each of these questions."""
    tidy = {answers.parse(answer, kind, options) for kind, options in forms}
    return tidy.pop() if len(tidy) == 1 else None


def _check(ruling: str, *, corrects: bool) -> None:
    if ruling not in RULINGS:
        raise InputError(f"A ruling is one of {', '.join(RULINGS)}, not {ruling!r}.")
    if corrects != (ruling == CORRECTED):
        raise InputError(
            f"Only a correction takes an answer, and this ruling is {ruling}."
            if corrects
            else "A correction needs the right answer."
        )


def _right_answer(instance: Instance, answer: str) -> str:
    kind, options = instance.answer_kind, instance.options
    if (right := answers.parse(answer, kind, options)) is None:
        wanted = f"The options are: {', '.join(options)}." if options else f"Its kind is {kind}."
        raise InputError(f"{answer!r} is not a possible answer. {wanted}")
    if answers.same(right, instance.answer, kind, options):
        raise InputError(f"{right!r} is the recorded answer. If it is right, rule the instance valid.")
    return right


def _checked_corrections(instance: Instance, corrections: Mapping[str, str]) -> dict[str, str]:
    forms, mapped = answer_forms(instance), {}
    for typed, answer in corrections.items():
        if not answer.strip():  # an empty cell keeps the recorded answer
            continue
        recorded = typed if typed in forms else typed.strip()
        if recorded not in forms:
            known = ", ".join(map(repr, sorted(forms)[:20]))
            raise InputError(f"No instance of {instance.task} is recorded as {recorded!r}. It has: {known}.")
        if (right := fit_for_all(answer, forms[recorded])) is None:
            raise InputError(
                f"{answer!r} is not a possible answer to every question of {instance.task} that is recorded "
                f"as {recorded!r}."
            )
        if not all(answers.same(right, recorded, *form) for form in forms[recorded]):
            mapped[recorded] = right
    if not mapped:
        raise InputError("These corrections change no answer. If all are right, rule the world valid.")
    return mapped


def _change(
    row: Instance | Standing, new: Mapping[str, Any], *, seen: str | None, note: str
) -> dict[str, Any] | None:
    """What the fields were, or None if this only repeats the ruling in force."""
    was = {name: getattr(row, name) for name in new}
    if was == new:
        return was if note else None
    if seen not in (None, row.ruling):
        raise ConflictError(f"The ruling has changed meanwhile, to {row.ruling or 'none'}. Look again.")
    vars(row).update(new)
    row.save(update_fields=list(new))
    return was


def _detail(name: str, ruling: str, note: str) -> str:
    return f"{name}: {ruling}. {note}".strip()
