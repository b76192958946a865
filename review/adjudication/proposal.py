"""Proposes a world's corrections from what a study's reviewers answered."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pixelproof.answers import AnswerForm, Kind
from pixelproof.apps.catalog.models import Instance
from review.adjudication.evidence import counted_in, world_instances
from review.adjudication.plans import answer_forms, fit_for_all
from review.adjudication.queue import majority
from review.models import Study

FAMILIES_DIFFER = (
    "The prompt families disagree, and a correction reaches them all. Rule on these instances one by one, "
    "or rule the world invalid."
)
NOT_AN_OPTION = "The reviewers' answer is not possible for every question with this recorded answer."
ONE_PICTURE = (
    "This rests on one picture, which is too little for a ruling on them all. Rule on that instance."
)
BY_OFFSET = "Proposed because the other counts are all off by the same amount."


@dataclass(frozen=True)
class FamilyAnswers:
    family: str
    answers: list[tuple[str | None, int]]  # the most given first; None is "I can't tell"


@dataclass(frozen=True)
class Proposed:
    """What reviewers gave where one answer is recorded, and what follows."""

    recorded: str
    tallies: list[FamilyAnswers]
    proposed: str | None = None  # the recorded answer itself, where the reviewers bear it out
    remark: str = ""

    @property
    def correction(self) -> str:
        return "" if self.proposed in (None, self.recorded) else str(self.proposed)


def propose(*, study: Study | None, instance: Instance) -> list[Proposed]:
    """An entry for every recorded answer of the instance's world: corrections first, unreviewed ones last."""
    rows = (
        counted_in(study)
        .with_blind_answer()
        .filter(item__instance__in=world_instances(instance))
        .values_list(
            *(f"item__instance__{name}" for name in ("answer", "family", "image", "id")),
            *("answer", "answer_matches", "same_answer", "item__shown_answer"),
        )
    )
    given: dict[str, dict[str, list[str | None]]] = defaultdict(lambda: defaultdict(list))
    votes: Counter[tuple[str, object]] = (
        Counter()
    )  # against the recorded answer, less those for it, by picture
    for recorded, family, image, pk, typed, matches, same, shown in rows:
        answer = (shown or recorded) if matches or same else typed
        given[recorded][family].append(answer)
        votes[recorded, image or pk] += -1 if answer in (None, recorded) else 1
    forms = answer_forms(instance)
    entries = [_entry(recorded, given.get(recorded, {}), forms[recorded]) for recorded in forms]
    entries = _without_lone_pictures(entries, votes)
    if all(form.kind == Kind.INTEGER for each in forms.values() for form in each):
        entries = _with_offset(entries)
    return sorted(entries, key=lambda e: (not e.correction, not e.tallies, len(e.recorded), e.recorded))


def proposed_corrections(entries: Sequence[Proposed]) -> dict[str, str]:
    return {entry.recorded: entry.correction for entry in entries if entry.correction}


def _entry(recorded: str, by_family: Mapping[str, list[str | None]], forms: set[AnswerForm]) -> Proposed:
    form = min(forms, key=lambda each: (each.kind, each.options, each.question))

    def most(given: list[str | None]) -> str | None:
        return majority([answer for answer in given if answer is not None], out_of=len(given), form=form)

    entry = Proposed(
        recorded, [FamilyAnswers(name, Counter(by_family[name]).most_common()) for name in sorted(by_family)]
    )
    # One family may ask the opposite of another, so that a fault in one is none in the other.
    verdicts = {form.key(found) for each in by_family.values() if (found := most(each))}
    if len(verdicts) > 1:
        return replace(entry, remark=FAMILIES_DIFFER)
    pooled = most([answer for each in by_family.values() for answer in each])
    if pooled is None or pooled == recorded:
        return replace(entry, proposed=pooled)
    right = fit_for_all(pooled, forms)
    return replace(entry, proposed=right, remark="" if right else NOT_AN_OPTION)


def _without_lone_pictures(
    entries: list[Proposed], votes: Mapping[tuple[str, object], int]
) -> list[Proposed]:
    """Two people can miss one hard picture. It speaks for a correction only where most pictures do."""
    against = [key for key, balance in votes.items() if balance > 0]
    pictures = len({picture for _, picture in against})
    if pictures >= 2 and 2 * pictures > len({picture for _, picture in votes}):
        return entries
    support = Counter(recorded for recorded, _ in against)
    return [
        replace(entry, proposed=None, remark=ONE_PICTURE)
        if entry.correction and support[entry.recorded] < 2
        else entry
        for entry in entries
    ]


def _with_offset(entries: list[Proposed]) -> list[Proposed]:
    """A count that is always off by one needs an entry for every count, reviewed or not."""
    try:
        counts = [int(entry.recorded) for entry in entries]
    except ValueError:
        return entries
    offsets = [int(e.proposed) - count for e, count in zip(entries, counts, strict=True) if e.proposed]
    if len(offsets) < 2 or len(set(offsets)) > 1 or not offsets[0] or any(e.remark for e in entries):
        return entries
    lowest = min(counts) + offsets[0] if min(counts) < 0 else 0  # a count is never negative
    return [
        replace(entry, proposed=str(count + offsets[0]), remark=BY_OFFSET)
        if entry.proposed is None and count + offsets[0] >= lowest
        else entry
        for entry, count in zip(entries, counts, strict=True)
    ]
