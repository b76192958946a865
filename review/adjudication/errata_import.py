"""Takes a dataset's known faults in from a table."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from django.db.models import Max, Q

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.copies import find_reached
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import COPY, INSTANCE, SCENE, WORLD
from pixelproof.apps.catalog.services.rewrites import last_wording, latest_rewrites
from pixelproof.apps.catalog.services.standings import Subject, subject_of
from pixelproof.errors import InputError, first_few
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.release.errata import Erratum
from pixelproof.formats.tables import Row, as_text, column_key, read_table
from pixelproof.markup import counted
from pixelproof.params import ParameterError
from review.adjudication.errata import errata_of
from review.adjudication.errata_matching import Matches, cell
from review.adjudication.in_force import described
from review.adjudication.params import ImportErrata
from review.adjudication.plans import CORRECTED, INVALID, REWRITTEN, VALID, Planned, plan
from review.adjudication.rulings import Adjudicator, Check, Fate, foresee, is_same_rewrite
from review.models import Ruling

_TEXTS = ("answer", "question", "category", "reason", "note", "source")
_LISTS = ("accepted", "options")
_KNOWN = {*_TEXTS, *(each.name for each in fields(Erratum))}  # an export has more, which describe the row


@dataclass(frozen=True)
class ErrataImport:
    dataset: str
    dry_run: bool
    changes: list[dict[str, Any]]
    unchanged: int  # rows that repeat the ruling in force
    overtaken: list[str]  # the ids of rows that a later ruling has replaced, which stands
    adopted: list[str]  # the ids of instances whose source already says what the row does
    differing: list[str]  # the ids under which this dataset asks something else, so that no ruling is made
    absent: list[str]  # the ids of rows whose question this dataset does not hold
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"rulings": len(self.changes)}

    @property
    def summary(self) -> str:
        kinds = Counter(each["ruling"] for each in self.changes)
        listed = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
        return (
            f"{'Would make' if self.dry_run else 'Made'} {counted(len(self.changes), 'ruling')} on {self.dataset}"
            + (f": {listed}." if listed else ".")
            + (f" Already so: {self.unchanged:,}." if self.unchanged else "")
            + (f" Replaced since by a later ruling: {len(self.overtaken):,}." if self.overtaken else "")
            + (f" Adopted by the source already: {len(self.adopted):,}." if self.adopted else "")
        )


class ErrataTable:
    """Making one reads the file and checks every row."""

    def __init__(self, dataset: Dataset, params: ImportErrata) -> None:
        self._dataset, self._overrule = dataset, params.overrule
        self._matches = Matches(dataset, _read(params))
        self._plans, self._adopted = _planned(dataset, self._matches)
        self._latest: dict[int | None, dict[str, str]] = {}
        self._causes = {each.instance.pk: row.text("ruled_on").strip() for row, each in self._plans}

    def preview(self) -> ErrataImport:
        return self._report(foresee(self._own_plans, overrule=self._overrule), dry_run=True)

    def apply(self, actor: str, check: Check | None = None) -> ErrataImport:
        fates = Adjudicator(actor).rule_table(self._own_plans, overrule=self._overrule, check=check)
        return self._report(fates, dry_run=False)

    def latest_ruling(self) -> dict[str, str]:
        """For a preview's guard: the latest ruling that bears on any instance in the table."""
        # The guard asks again while reviewers wait, and the answer can change only with a new ruling.
        if (newest := Ruling.objects.aggregate(pk=Max("pk"))["pk"]) not in self._latest:
            self._latest[newest] = self._latest_ruling()
        return self._latest[newest]

    def _latest_ruling(self) -> dict[str, str]:
        past = _Past(self._dataset)
        bearing = (pk for _, each in self._plans for pk in past.around(each.instance).values())
        if not (made := Ruling.objects.filter(pk=max(bearing, default=0)).first()):
            return {}
        return {
            "The latest ruling that bears on this table": f"{made.instance or made.standing}: {described(made)}"
        }

    @cached_property
    def _following(self) -> dict[int, Fate]:
        """Rows that only followed from a ruling here, on a copy, a scene or a world, or repeat an earlier version's.

        A ruling of their own would outrank whatever is ruled there later, so they get none.
        """
        may_follow = not set(self._causes.values()).isdisjoint((COPY, SCENE, WORLD))
        if self._overrule or not (may_follow or self._dataset.version_number > 1):
            return {}
        past, found = _Past(self._dataset), {}
        today = {
            each.id: (each.ruling, each.answer, list(each.accepted)) for each in errata_of(self._dataset)
        }
        for _, each in self._plans:
            cause = self._causes[each.instance.pk]
            if (cause != INSTANCE and cause in past.around(each.instance)) or past.was_made_earlier(each):
                holds = today.get(each.instance.key) == (each.kind, each.answer, each.accepted)
                found[each.instance.pk] = Fate.REPEATS if holds else Fate.OVERTAKEN
        return found

    @cached_property
    def _through_rewrites(self) -> dict[int, Fate]:
        """Rows that only sum up a rewrite here and the later rulings on it."""
        rewrites = latest_rewrites(self._dataset)
        return {
            each.instance.pk: Fate.REPEATS
            for _, each in self._plans
            if (last := last_wording(each.instance, rewrites)) is not each.instance
            and rewrites[each.instance.pk].ruling in (INVALID, REWRITTEN)
            and (is_same_rewrite(each.rewrite, last) if each.rewrite else each.kind == last.ruling == INVALID)
        }

    @cached_property
    def _own_plans(self) -> list[Planned]:
        settled = self._following | self._through_rewrites
        return [each for _, each in self._plans if each.instance.pk not in settled]

    def _report(self, own_fates: list[Fate], *, dry_run: bool) -> ErrataImport:
        fates = (
            dict(zip((each.instance.pk for each in self._own_plans), own_fates, strict=True))
            | self._following
            | self._through_rewrites
        )
        plans = [each for _, each in self._plans]
        changes = [_described(each) for each in plans if fates[each.instance.pk] == Fate.NEW]
        overtaken = [each.instance.key for each in plans if fates[each.instance.pk] == Fate.OVERTAKEN]
        warnings = []
        if overtaken:
            warnings.append(
                f"The later ruling stands on {', '.join(first_few(overtaken))}. "
                "To put this table's ruling back, use --overrule."
            )
        if replaced := sum(bool(each["replaces"]) for each in changes):
            warnings.append(f"Earlier rulings that this table replaces: {replaced:,}.")
        if any(each.words.note for each in plans) and not any(each.words.reason for each in plans):
            warnings.append("Notes stay private. To publish them with the errata, name that column reason.")
        differing, absent = self._matches.differing, self._matches.absent
        for ids, why in ((differing, "has other images, words or options here"), (absent, "is not here")):
            if ids:
                rows = counted(len(ids), "row")
                warnings.append(f"Passed over {rows} whose question {why}: {', '.join(first_few(ids))}.")
        unchanged = len(plans) - len(changes) - len(overtaken) + self._matches.covered
        return ErrataImport(
            self._dataset.name,
            dry_run,
            changes,
            unchanged,
            overtaken,
            self._adopted,
            differing,
            absent,
            warnings,
        )


class _Past:
    """The ids of the latest rulings that were ever made on a dataset, withdrawals included."""

    def __init__(self, dataset: Dataset) -> None:
        made = Ruling.objects.filter(Q(instance__dataset=dataset) | Q(instance__version__isnull=False))
        self._instances: dict[int, int] = {}
        self._scenes: dict[tuple[str, str], int] = {}
        for pk, instance, task, scene in made.values_list(
            "pk", "instance", "instance__task", "instance__scene_key"
        ):
            self._instances[instance] = self._scenes[task, scene] = pk
        on_worlds = Ruling.objects.filter(instance=None)
        worlds = on_worlds.values_list("standing__version", "standing__dataset", "standing__task", "pk")
        self._worlds = {Subject(version, home, task or ""): pk for version, home, task, pk in worlds}
        ruled = dataset.every_instance.filter(pk__in=made.values("instance"))
        self._copies = find_reached(of=ruled, among=dataset.instances.all())
        retired = made.filter(instance__retired_in__gt=0, kind__in=(CORRECTED, INVALID))
        self._earlier = {
            (pk, kind, answer, tuple(accepted))
            for pk, kind, answer, accepted in retired.values_list("instance", "kind", "answer", "accepted")
        }

    def was_made_earlier(self, planned: Planned) -> bool:
        """Whether an earlier version's instance of its question got this very ruling."""
        said, pk = (planned.kind, planned.answer, tuple(planned.accepted)), planned.instance.pk
        return any((each, *said) in self._earlier for each in self._copies.get(pk, ()))

    def around(self, instance: Instance) -> dict[str, int]:
        """By where each was made."""
        found = {
            INSTANCE: self._instances.get(instance.pk, 0),
            COPY: max((self._instances.get(pk, 0) for pk in self._copies.get(instance.pk, ())), default=0),
            SCENE: self._scenes.get((instance.task, instance.scene_key), 0) if instance.scene_key else 0,
            WORLD: self._worlds.get(subject_of(instance), 0),
        }
        return {cause: pk for cause, pk in found.items() if pk}


def _read(params: ImportErrata) -> list[Row]:
    """A column that is not known may hold what the ruling depends on, so it is not passed over unasked."""
    optional = (*_TEXTS, *_LISTS)
    rows = list(
        read_table(params.file, required=("id", "ruling"), optional=optional, encoding=params.encoding)
    )
    if not rows:
        raise InputError(f"{params.file.name} has no rows.")
    ignored = {column_key(name) for name in params.ignore_column}
    filled = {row.names[key]: key for row in rows for key in row.cells if row.text(key).strip()}
    if unknown := [repr(name) for name, key in filled.items() if key not in _KNOWN | ignored]:
        raise ParameterError(
            "ignore_column",
            f"No ruling was made: {params.file.name} has {counted(len(unknown), 'unknown column')}: "
            f"{', '.join(first_few(unknown))}. The known ones are id, ruling, {', '.join(optional)}. "
            "Rename each, or pass it over with --ignore-column.",
        )
    return [
        Row(row.number, {key: value for key, value in row.cells.items() if key not in ignored}, row.names)
        for row in rows
    ]


def _planned(dataset: Dataset, matches: Matches) -> tuple[list[tuple[Row, Planned]], list[str]]:
    """With the ids of the instances that need no ruling, since their source has adopted it."""
    labels, problems, adopted = Labels(dataset), [], []
    plans: dict[int, tuple[Row, Planned]] = {}
    for row, instance in matches.pairs:
        key = cell(row, "id")
        try:
            if not instance:
                raise InputError(f"{dataset.name} has no instance with the id {key!r}.")
            if not (planned := _plan(instance, labels.final(instance), row)):
                adopted.append(instance.key)
                continue
            first, earlier = plans.setdefault(instance.pk, (row, planned))
            if _described(earlier) != _described(planned):
                raise InputError(f"Row {first.number} rules otherwise on {key!r}.")
        except InputError as error:
            problems.append(f"Row {row.number}: {error}")
    if problems:
        opening = f"No ruling was made: {counted(len(problems), 'row')} must be mended first."
        raise InputError("\n".join([opening, *first_few(problems)]))
    return list(plans.values()), list(dict.fromkeys(adopted))


def _plan(instance: Instance, label: Label, row: Row) -> Planned | None:
    """None where the source has adopted what the row says."""
    ruling = cell(row, "ruling").strip().casefold()
    said: dict[str, Any] = {name: cell(row, name) for name in _TEXTS}
    said |= {name: _listed(row, name) for name in _LISTS}
    # Tables often repeat what does not change.
    if _words(said["question"]) == _words(instance.question):
        said["question"] = ""
    if said["options"] == instance.options:
        said["options"] = None
    original = cell(row, "original_answer") if cell(row, "fingerprint") else ""
    if ruling == VALID and original and not _records(label, original):
        ruling, said["answer"] = CORRECTED, original  # what was ruled valid is not this copy's key
    # "Valid" alone says nothing that a source could adopt, and does count as a ruling.
    changes = ruling == CORRECTED or (ruling == VALID and said["accepted"])
    if changes and not (said["question"] or said["options"] is not None) and _is_adopted(label, said):
        if not (instance.ruling or label.ruled_on):
            return None
        if instance.ruling == VALID and not instance.added_answers:
            return None
        ruling, said["answer"] = VALID, ""
    if ruling in (VALID, INVALID) and (
        said["answer"] == instance.answer or label.recorded.accepts(label.form.parse(said["answer"]))
    ):
        said["answer"] = ""
    said["accepted"] = said["accepted"] or ()
    return plan(instance, label, ruling, **said)


def _is_adopted(label: Label, said: dict[str, Any]) -> bool:
    """A corrected answer takes the place of all that were recorded, so none of those may be left."""
    right = list(filter(str.strip, [said["answer"], *(said["accepted"] or ())]))
    is_alone = not said["answer"] or len(label.recorded.accepted) <= len(right)
    return bool(right) and is_alone and all(_records(label, each) for each in right)


def _records(label: Label, answer: str) -> bool:
    """Whether it is a recorded answer, and earns full marks."""
    form, recorded = label.form, label.recorded
    tidy = answer if answer in recorded.accepted else form.parse(answer)
    if tidy is None or not (recorded.answer and recorded.is_possible):
        return False
    return form.key(tidy) in map(form.key, recorded.accepted) and (
        tidy == recorded.answer or recorded.score(tidy) == 1
    )


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _listed(row: Row, column: str) -> list[str] | None:
    if not (text := cell(row, column)).strip():
        return None
    if text.strip().startswith("[") and (elements := parse_list(text)) is not None:
        return [as_text(each) for each in elements]
    if column == "options":
        raise InputError(f'Write the options as a list, such as ["red", "green"], not as {text[:80]!r}.')
    return [text]


def _described(planned: Planned) -> dict[str, Any]:
    old, new = planned.instance, planned.rewrite
    return {
        "id": old.key,
        "ruling": planned.kind,
        "replaces": old.ruling,
        "recorded_answer": old.answer,
        "answer": new.answer if new else planned.answer,
        "accepted": new.accepted_answers[1:] if new else planned.accepted,
        "question": new.question if new and new.question != old.question else "",
        "options": new.options if new and new.options != old.options else None,
        "category": planned.words.category,
    }
