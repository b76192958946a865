"""Takes known faults in from a table, and gives out every change that rulings have made to a dataset."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.db.models import Q

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.errors import InputError, first_few
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.release.errata import Erratum, write_errata
from pixelproof.formats.spreadsheet import as_typed
from pixelproof.formats.tables import Row, as_text, read_table
from pixelproof.markup import counted
from review.adjudication import rulings
from review.models import Ruling

_TEXTS = ("answer", "question", "category", "reason", "note", "source")


@dataclass
class ErrataImport:
    dataset: str
    dry_run: bool
    changes: list[dict[str, Any]] = field(default_factory=list)
    unchanged: int = 0  # rows that repeat the ruling in force
    warnings: list[str] = field(default_factory=list)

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
        )


def import_errata(
    *, dataset: Dataset, path: Path, actor: str, dry_run: bool = False, encoding: str | None = None
) -> ErrataImport:
    """Every row is checked before any ruling is made."""
    rows = list(
        read_table(
            path,
            required=("id", "ruling"),
            optional=(*_TEXTS, "options", "accepted"),
            encoding=encoding or "",
        )
    )
    if not rows:
        raise InputError(f"{path.name} has no rows.")
    plans = _planned(dataset, rows)
    done = ErrataImport(dataset.name, dry_run)
    for each in plans:
        if each.changes(each.instance):
            done.changes.append(_described(each))
    done.unchanged = len(plans) - len(done.changes)
    if replaced := sum(bool(each["replaces"]) for each in done.changes):
        done.warnings.append(f"Earlier rulings that this table replaces: {replaced:,}.")
    if any(each.words.note for each in plans) and not any(each.words.reason for each in plans):
        done.warnings.append("Notes stay private. To publish them with the errata, name that column reason.")
    if not dry_run:
        rulings.store(plans, actor=actor)
    return done


def _planned(dataset: Dataset, rows: list[Row]) -> list[rulings.Planned]:
    ids = [_cell(row, "id") for row in rows]
    wanted = list({spelling for each in ids for spelling in (each, each.strip())})
    instances = dataset.instances.defer("scene")
    found = {
        each.key: each
        for at in range(0, len(wanted), 500)
        for each in instances.filter(key__in=wanted[at : at + 500])
    }
    plans: dict[int, tuple[int, rulings.Planned]] = {}
    problems = []
    for row, key in zip(rows, ids, strict=True):
        try:
            if not (instance := found.get(key) or found.get(key.strip())):
                raise InputError(f"{dataset.name} has no instance with the id {key!r}.")
            planned = _plan(instance, row)
            first, earlier = plans.setdefault(instance.pk, (row.number, planned))
            if _described(earlier) != _described(planned):
                raise InputError(f"Row {first} rules otherwise on {key!r}.")
        except InputError as error:
            problems.append(f"Row {row.number}: {error}")
    if problems:
        opening = f"No ruling was made: {counted(len(problems), 'row')} must be mended first."
        raise InputError("\n".join([opening, *first_few(problems)]))
    return [planned for _, planned in plans.values()]


def _plan(instance: Instance, row: Row) -> rulings.Planned:
    ruling = _cell(row, "ruling").strip().casefold()
    said: dict[str, Any] = {name: _cell(row, name) for name in _TEXTS}
    said |= {name: _listed(row, name) for name in ("options", "accepted")}
    # Tables often repeat what does not change.
    if _words(said["question"]) == _words(instance.question):
        said["question"] = ""
    if said["options"] == instance.options:
        said["options"] = None
    if ruling in (rulings.VALID, rulings.INVALID) and (
        said["answer"] == instance.answer or instance.target.accepts(instance.form.parse(said["answer"]))
    ):
        said["answer"] = ""
    said["accepted"] = said["accepted"] or ()
    return rulings.plan(instance, ruling, **said)


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _cell(row: Row, column: str) -> str:
    return as_typed(row.text(column))


def _listed(row: Row, column: str) -> list[str] | None:
    if not (text := _cell(row, column)).strip():
        return None
    if text.strip().startswith("[") and (elements := parse_list(text)) is not None:
        return [as_text(each) for each in elements]
    if column == "options":
        raise InputError(f'Write the options as a list, such as ["red", "green"], not as {text[:80]!r}.')
    return [text]


def _described(planned: rulings.Planned) -> dict[str, Any]:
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


def errata_of(dataset: Dataset, labels: Labels | None = None) -> list[Erratum]:
    """In the dataset's order. Private notes and adjudicators' names are never among them."""
    return list(_Collector(dataset, labels or Labels(dataset)))


def export_errata(*, dataset: Dataset, out: Path, title: str = "", labels: Labels | None = None) -> int:
    errata = errata_of(dataset, labels)
    write_errata(errata, out, title=title or dataset.name, image=image_file)
    return len(errata)


def image_file(sha256: str) -> bytes:
    return shown_bytes(StoredImage.objects.get(pk=sha256))


class _Collector:
    def __init__(self, dataset: Dataset, labels: Labels) -> None:
        self._labels = labels
        made = Ruling.objects.filter(
            Q(instance__dataset=dataset) | Q(instance=None) | Q(instance__version__isnull=False)
        ).order_by("pk")
        self._latest = {(each.instance_id, each.standing_id): each for each in made}

    def __iter__(self) -> Iterator[Erratum]:
        for instance in self._labels.affected().defer("scene", "extra").order_by("pk").iterator(2000):
            if erratum := self._erratum(instance):
                yield erratum

    def _erratum(self, instance: Instance) -> Erratum | None:
        labels = self._labels
        label = labels.final(instance)
        if not (cause := label.ruled_on):
            return None
        made = self._ruling_behind(instance, cause)
        erratum = Erratum(
            id=instance.key,
            ruling=rulings.INVALID,
            category=made.category,
            reason=made.reason or (label.left_out if cause != "instance" else ""),
            source=made.source,
            ruled_on=cause,
            task=instance.task,
            original_question=instance.question,
            original_options=tuple(instance.options),
            original_answer=instance.answer,
            image_sha256=instance.image_ids,
        )
        if new := instance.rewrite:
            answer, *others = labels.final(new).target.accepted
            options = tuple(new.options) if new.options != instance.options else None
            mended = replace(erratum, question=new.question, options=options, new_id=new.key)
            return replace(mended, ruling=rulings.REWRITTEN, answer=answer, accepted=tuple(others))
        if label.left_out:
            return erratum
        if label.ruling == Instance.Ruling.VALID and label.answer == instance.answer:
            return replace(erratum, ruling=rulings.VALID, accepted=label.target.added)
        return replace(
            erratum, ruling=rulings.CORRECTED, answer=label.answer, accepted=label.target.accepted[1:]
        )

    def _ruling_behind(self, instance: Instance, cause: str) -> Ruling:
        """An empty one where the ruling came with an import."""
        if cause in ("copy", "scene"):
            made = [self._latest.get((pk, None)) for pk in self._labels.ruled_beside(instance)]
            return max(filter(None, made), key=lambda each: each.pk, default=Ruling())
        standing = self._labels.standing(subject_of(instance))
        return (
            self._latest.get((instance.pk, None) if cause == "instance" else (None, standing.pk)) or Ruling()
        )
