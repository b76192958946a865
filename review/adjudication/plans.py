"""Checks what an adjudicator says, and turns it into a ruling that is ready to be stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Instance, form_of
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.errors import InputError
from review.adjudication.evidence import world_instances
from review.adjudication.rewrites import draft_rewrite, possible_answer
from review.models import Ruling
from review.models.categories import Category, category_of
from review.services.reviewing import checked_text

VALID, INVALID, CORRECTED, WITHDRAWN = RULINGS = ("valid", "invalid", "corrected", "withdrawn")
REWRITTEN = "rewritten"  # only of an instance


class Words(NamedTuple):
    """What the adjudicator says about a ruling. `Ruling` explains each."""

    category: str = ""
    reason: str = ""
    note: str = ""
    source: str = ""

    def checked(self) -> "Words":
        texts = (checked_text(getattr(self, name), name) for name in self._fields[1:])
        return Words(category_of(self.category), *texts)

    def add_to(self, made: Ruling | None) -> bool:
        return any(text and text != getattr(made, name, "") for name, text in self._asdict().items())

    def after(self, earlier: Ruling | None, *, corrects: bool) -> dict[str, str]:
        """`earlier` is the same ruling as it was last made: adding a note must not wipe its reason."""
        said = {name: text or getattr(earlier, name, "") for name, text in self._asdict().items()}
        return said | {"category": said["category"] or (Category.WRONG_KEY.value if corrects else "")}


@dataclass(frozen=True)
class Planned:
    """A ruling on an instance that has been checked, and is not stored yet."""

    instance: Instance
    kind: str
    answer: str
    accepted: list[str]
    rewrite: Instance | None
    words: Words


def plan(
    instance: Instance,
    label: Label,
    ruling: str,
    *,
    answer: str = "",
    accepted: Sequence[str] = (),
    question: str = "",
    options: Sequence[str] | None = None,
    **words: str,
) -> Planned:
    """`label` is the instance's as it stands. `accepted` are further right answers, and `words` are `Words`.

    A `question` or `options` make a new instance in this one's place.
    """
    if not all(each.strip() for each in accepted):
        raise InputError("Give the answer to accept.")
    rewrites = bool(question.strip()) or options is not None
    ruling = REWRITTEN if rewrites and ruling == CORRECTED else ruling
    _check_instance_ruling(ruling, corrects=bool(answer.strip()), accepts=bool(accepted), rewrites=rewrites)
    said = Words(**words).checked()
    if ruling == REWRITTEN:
        new = draft_rewrite(
            instance, label.target, question=question, options=options, answer=answer, accepted=accepted
        )
        return Planned(instance, ruling, "", [], new, said)
    if ruling == CORRECTED and not answer.strip() and label.answer != instance.answer:
        answer = label.answer  # accepting a further answer must not bring the recorded one back
    if ruling in (VALID, CORRECTED):
        right, added = _checked_answers(label, answer, accepted)
        return Planned(instance, CORRECTED if right else VALID, right, added, None, said)
    return Planned(instance, ruling, "", [], None, said)


def checked_corrections(instance: Instance, ruling: str, corrections: Mapping[str, str]) -> dict[str, str]:
    """For a ruling on the instance's world: its recorded answers that change, each with the right one."""
    _check(ruling, RULINGS, corrects=bool(corrections))
    if not corrections:
        return {}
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
        raise InputError(
            f"These corrections change no answer. If all are right, rule the {instance.task_noun} valid."
        )
    return mapped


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


def _checked_answers(label: Label, answer: str, accepted: Sequence[str]) -> tuple[str, list[str]]:
    """The corrected answer, if any, and the further ones, each tidy and each new."""
    recorded, form = label.recorded, label.form
    right = possible_answer(answer, form) if answer.strip() else ""
    if right and len(recorded.accepted) == 1 and form.key(right) == form.key(recorded.answer):
        if not accepted:
            raise InputError(f"{right!r} is the recorded answer. If it is right, rule the instance valid.")
        right = ""
    if not (right or recorded.answer):
        raise InputError("It has no recorded answer that could stand. Give its answer, or rule it invalid.")
    if not right and not recorded.is_possible:
        raise InputError(
            f"The recorded answer, {recorded.answer!r}, is not among the options, so it cannot stand. "
            "Correct it, rewrite the options, or rule the instance invalid."
        )
    target = recorded.corrected(right) if right else recorded
    known = {form.key(each) for each in target.accepted if target.score(each) == 1}  # a few votes earn less
    further = {form.key(tidy): tidy for tidy in (possible_answer(each, form) for each in accepted)}
    return right, [tidy for key, tidy in further.items() if key not in known]
