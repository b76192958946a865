"""Makes rulings. Each is a record of its own, and the one in force is copied to the catalogue for `Labels`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Instance, Standing, form_of
from pixelproof.apps.catalog.services.labels import Labels, Purpose
from pixelproof.apps.catalog.services.reach import siblings_of
from pixelproof.apps.catalog.services.standings import standing_of, subject_of
from pixelproof.errors import ConflictError, InputError
from review.adjudication.evidence import scene_of, world_instances, world_standing
from review.adjudication.rewrites import draft_rewrite, possible_answer, store_rewrites
from review.models import Ruling, Study
from review.models.categories import Category, category_of
from review.prepared import insert_many
from review.services import log
from review.services.reviewing import checked_text

VALID, INVALID, CORRECTED, WITHDRAWN = RULINGS = ("valid", "invalid", "corrected", "withdrawn")
REWRITTEN = "rewritten"  # only of an instance
ON_INSTANCE, ON_WORLD = "ruled on an instance", "ruled on a world"
_BATCH = 500
_IN_FORCE = ("ruling", "corrected_answer", "added_answers")  # an instance's copy of its latest ruling


@dataclass(frozen=True)
class _Words:
    """What the adjudicator says about a ruling. `Ruling` explains each."""

    category: str
    reason: str
    note: str
    source: str

    @classmethod
    def checked(cls, category: str, **texts: str) -> "_Words":
        return cls(category_of(category), **{name: checked_text(text, name) for name, text in texts.items()})

    def add_to(self, latest: Ruling | None) -> bool:
        return any(text and text != getattr(latest, name, "") for name, text in vars(self).items())

    def after(self, earlier: Ruling | None, *, corrects: bool) -> dict[str, Any]:
        """`earlier` is the same ruling as it was last made: adding a note must not wipe its reason."""
        said = {name: text or getattr(earlier, name, "") for name, text in vars(self).items()}
        return said | {"category": said["category"] or (Category.WRONG_KEY.value if corrects else "")}


@dataclass(frozen=True)
class Planned:
    """A ruling on an instance that has been checked, and is not stored yet."""

    instance: Instance
    kind: str
    answer: str
    accepted: list[str]
    rewrite: Instance | None
    words: _Words

    @property
    def fields(self) -> dict[str, Any]:
        ruling = "" if self.kind == WITHDRAWN else self.kind
        return dict(zip(_IN_FORCE, (ruling, self.answer, self.accepted), strict=True))

    def changes(self, row: Instance) -> bool:
        if self.rewrite and (stored := row.rewrite):
            return (self.rewrite.question, self.rewrite.target) != (stored.question, stored.target)
        return _differs(row, self.fields)


def plan(
    instance: Instance,
    ruling: str,
    *,
    answer: str = "",
    accepted: Sequence[str] = (),
    question: str = "",
    options: Sequence[str] | None = None,
    category: str = "",
    reason: str = "",
    note: str = "",
    source: str = "",
) -> Planned:
    """`accepted` are further right answers. A `question` or `options` make a new instance in this one's place."""
    if not all(each.strip() for each in accepted):
        raise InputError("Give the answer to accept.")
    rewrites = bool(question.strip()) or options is not None
    ruling = REWRITTEN if rewrites and ruling == CORRECTED else ruling
    _check_instance_ruling(ruling, corrects=bool(answer.strip()), accepts=bool(accepted), rewrites=rewrites)
    words = _Words.checked(category, reason=reason, note=note, source=source)
    if ruling == REWRITTEN:
        new = draft_rewrite(instance, question=question, options=options, answer=answer, accepted=accepted)
        return Planned(instance, ruling, "", [], new, words)
    if ruling == CORRECTED and not answer.strip():
        answer = _correction_in_force(instance)
    if ruling in (VALID, CORRECTED):
        right, added = _checked_answers(instance, answer, accepted)
        return Planned(instance, CORRECTED if right else VALID, right, added, None, words)
    return Planned(instance, ruling, "", [], None, words)


def rule_instance(
    *,
    study: Study | None = None,
    instance: Instance,
    ruling: str,
    actor: str,
    answer: str = "",
    note: str = "",
    seen: str | None = None,
    **more: Any,
) -> None:
    """Makes, changes or withdraws the ruling. `more` holds the other arguments of `plan`.

    `seen` is `instance_revision` as the page showed it, so that a stale page undoes nothing.
    """
    planned = plan(instance, ruling, answer=answer, note=note, **more)
    store([planned], study=study, actor=actor, seen=seen)
    vars(instance).update(planned.fields)


@transaction.atomic
def store(
    plans: Sequence[Planned], *, study: Study | None = None, actor: str, seen: str | None = None
) -> int:
    """All or none, in few queries. Returns how many were new: one that repeats the ruling in force is not."""
    stored = 0
    for start in range(0, len(plans), _BATCH):
        batch = {each.instance.pk: each for each in plans[start : start + _BATCH]}
        in_force = Instance.objects.select_for_update().filter(pk__in=batch).values_list("pk", *_IN_FORCE)
        for pk, *values in in_force:
            vars(batch[pk].instance).update(zip(_IN_FORCE, values, strict=True))
        latest = {each.instance_id: each for each in Ruling.objects.filter(instance__in=batch)}
        alike, rewrites, made = defaultdict(list), [], {}
        for pk, planned in batch.items():
            row = planned.instance
            if not (changes := planned.changes(row)) and not planned.words.add_to(latest.get(pk)):
                continue
            if seen is not None:
                _refuse_if_stale(seen, row.ruling, instance_revision(row))
            if planned.rewrite and changes:
                rewrites.append(planned.rewrite)
            alike[json.dumps(planned.fields)].append(pk)
            said = planned.words.after(None if changes else latest.get(pk), corrects=bool(planned.answer))
            made[pk] = said | {
                "instance_id": pk,
                "kind": planned.kind,
                "answer": planned.answer,
                "accepted": planned.accepted,
            }
        store_rewrites(rewrites)
        for pks in alike.values():
            Instance.objects.filter(pk__in=pks).update(**batch[pks[0]].fields)
        insert_many(Ruling, made.values(), study_id=study and study.pk, actor=actor)
        for pk in made if study else ():
            _log(batch[pk].instance.rulings.latest("pk"), ON_INSTANCE, str(batch[pk].instance))
        stored += len(made)
    return stored


def rule_world(
    *,
    study: Study | None = None,
    instance: Instance,
    ruling: str,
    actor: str,
    corrections: Mapping[str, str] | None = None,
    note: str = "",
    seen: str | None = None,
    category: str = "",
    reason: str = "",
) -> Standing:
    """The same for the instance's whole world. `corrections` maps recorded answers to right ones."""
    _check(ruling, RULINGS, corrects=bool(corrections))
    words = _Words.checked(category, reason=reason, note=note, source="")
    mapped = _checked_corrections(instance, corrections) if corrections else {}
    stored = {WITHDRAWN: "", INVALID: Standing.Ruling.REJECTED.value}.get(ruling, ruling)
    new = {"ruling": stored, "corrections": mapped}
    with transaction.atomic():
        standing = Standing.objects.select_for_update().get(pk=standing_of(subject_of(instance)).pk)
        latest = standing.rulings.last()
        if (changes := _differs(standing, new)) or words.add_to(latest):
            _refuse_if_stale(seen, standing.ruling, world_revision(standing))
            vars(standing).update(new)
            standing.save(update_fields=list(new))
            said = words.after(None if changes else latest, corrects=bool(mapped))
            made = Ruling.objects.create(
                standing=standing, study=study, kind=ruling, corrections=mapped, actor=actor, **said
            )
            _log(made, ON_WORLD, instance.task)
    return standing


def outcome(instance: Instance) -> list[str]:
    """The ruling in force and what it reaches, in sentences."""
    lines = [f"{instance.key}: {instance.rulings.last() or instance.ruling or 'no ruling'}."]
    if rewrite := instance.rewrite:
        lines.append(f"{rewrite.key} takes its place, and counts as unreviewed until someone has seen it.")
    reason = Labels.of(instance).final(instance, Purpose.RELEASE).left_out
    if reason and instance.ruling in (VALID, CORRECTED):
        lines.append(f"It is still kept out: {reason}.")
    for each, answer, exclusion in scene_of(instance):
        if exclusion:
            lines.append(f"{each.key}, of the same scene, is kept out: {exclusion}.")
        elif answer != each.answer:
            lines.append(f"{each.key}, of the same scene, now has the answer {answer}.")
    return lines


def instance_revision(instance: Instance) -> str:
    """A text that changes with every ruling on the instance, its scene or its world."""
    bearing = Q(instance__in=[instance, *siblings_of(instance)])
    if (standing := world_standing(instance)).pk:
        bearing |= Q(standing=standing)
    return _revision(instance.ruling, Ruling.objects.filter(bearing))


def world_revision(standing: Standing) -> str:
    return _revision(standing.ruling, standing.rulings.all() if standing.pk else Ruling.objects.none())


def answer_forms(instance: Instance) -> dict[str, set[AnswerForm]]:
    """For each recorded answer of its world, the forms of the questions that have it."""
    forms: dict[str, set[AnswerForm]] = {}
    for row in world_instances(instance).values_list("answer", *Instance.FORM_FIELDS, named=True).distinct():
        forms.setdefault(row.answer, set()).add(form_of(row))
    return forms


def fit_for_all(answer: str, forms: Iterable[AnswerForm]) -> str | None:
    """The answer in its tidy form, if that is the same possible answer to each of these questions."""
    tidy = {form.parse(answer) for form in forms}
    return tidy.pop() if len(tidy) == 1 else None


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
        if any(form.key(recorded) != form.key(right) for form in forms[recorded]):
            mapped[recorded] = right
    if not mapped:
        raise InputError("These corrections change no answer. If all are right, rule the world valid.")
    return mapped


def _check(ruling: str, known: Sequence[str], *, corrects: bool) -> None:
    if ruling not in known:
        raise InputError(f"A ruling is one of {', '.join(known)}, not {ruling!r}.")
    if corrects and ruling != CORRECTED:
        raise InputError(f"Only a correction takes an answer, and this ruling is {ruling}.")
    if ruling == CORRECTED and not corrects:
        raise InputError("A correction needs the right answer.")


def _check_instance_ruling(ruling: str, *, corrects: bool, accepts: bool, rewrites: bool) -> None:
    if rewrites and ruling != REWRITTEN:
        raise InputError(f"Only a rewrite takes a question or options, and this ruling is {ruling}.")
    if ruling == REWRITTEN:
        return
    _check(ruling, (*RULINGS, REWRITTEN), corrects=corrects or (accepts and ruling == CORRECTED))
    if accepts and ruling not in (VALID, CORRECTED):
        raise InputError(f"An instance that is {ruling} accepts no further answers.")


def _correction_in_force(instance: Instance) -> str:
    """Its own, its scene's or its world's: accepting a further answer must not bring the recorded one back."""
    final = Labels.of(instance).final(instance).answer
    return "" if final == instance.answer else final


def _checked_answers(instance: Instance, answer: str, accepted: Sequence[str]) -> tuple[str, list[str]]:
    """The corrected answer, if any, and the further ones, each tidy and each new."""
    recorded, form = instance.target, instance.form
    right = possible_answer(answer, form) if answer.strip() else ""
    if right and len(recorded.accepted) == 1 and form.key(right) == form.key(recorded.answer):
        if not accepted:
            raise InputError(f"{right!r} is the recorded answer. If it is right, rule the instance valid.")
        right = ""
    if not right and not recorded.is_possible:
        raise InputError(
            f"The recorded answer, {instance.answer!r}, is not among the options, so it cannot stand. "
            "Correct it, rewrite the options, or rule the instance invalid."
        )
    target = recorded.corrected(right) if right else recorded
    known = {form.key(each) for each in target.accepted if target.score(each) == 1}  # a few votes earn less
    further = {form.key(tidy): tidy for tidy in (possible_answer(each, form) for each in accepted)}
    return right, [tidy for key, tidy in further.items() if key not in known]


def _differs(row: Instance | Standing, new: Mapping[str, Any]) -> bool:
    return any(getattr(row, name) != value for name, value in new.items())


def _revision(ruling: str, bearing: QuerySet[Ruling]) -> str:
    return f"{ruling}:{bearing.aggregate(latest=Max('pk'))['latest'] or 0}"


def _refuse_if_stale(seen: str | None, ruling: str, revision: str) -> None:
    """A caller may also give only the kind of ruling that it saw."""
    if seen not in (None, revision, ruling):
        raise ConflictError(
            f"Someone has ruled since this page was drawn. The ruling is now: {ruling or 'none'}. Look again."
        )


def _log(made: Ruling, action: str, name: str) -> None:
    if made.study:
        detail = f"{name}: {made}. {made.note}".strip()
        log.record(study=made.study, actor=made.actor, action=action, detail=detail, data={"record": made.pk})
