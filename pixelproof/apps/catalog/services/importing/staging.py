"""Reads and checks a whole source, and sets aside what is to be stored. It writes nothing that lasts."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from pixelproof.answers import infer_kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.importing.spool import Spool, open_spool
from pixelproof.formats.reading.deduplication import Deduplicator
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.rows import Reading
from pixelproof.formats.records import Record, content_hash

# Where one task comes with several standings, as two versions of a world can, the later of these is kept.
_STANDINGS = ("", "confirmed", "valid", "corrected", "suspect", "rejected")


@dataclass
class Staged:
    instances: Spool  # of values for the `columns`
    pictures: Spool  # of (hash, Picture)
    columns: list[str] = field(default_factory=list)
    used_images: set[str] = field(default_factory=set)
    kinds: dict[str, str] = field(default_factory=dict)  # per task, for records that state none
    standings: dict[str, str] = field(default_factory=dict)  # per task
    problems: list[Problem] = field(default_factory=list)
    already_there: int = 0

    def add(self, key: str, record: Record, pixels: Sequence[str] = ()) -> None:
        values = _values(key, record) | {
            "content_hash": content_hash(pixels, record.question, record.options)
        }
        self.columns = self.columns or list(values)
        self.instances.append(tuple(values.values()))
        self.used_images.add(record.image_sha256)
        if record.standing:
            known = self.standings.get(record.task, "")
            self.standings[record.task] = max(known, record.standing, key=_STANDINGS.index)

    def rows(self) -> Iterator[tuple[object, ...]]:
        """With the kinds, which are known only after the last row."""
        for kind, task, *others in self.instances:
            yield kind or self.kinds[task], task, *others


@contextmanager
def stage(*, name: str, readings: Iterable[Reading], tick: Callable[[], None]) -> Iterator[Staged]:
    with open_spool() as instances, open_spool() as pictures:
        staged = Staged(instances, pictures)
        _fill(staged, _ledger_of(name), readings, tick)
        yield staged


def _ledger_of(name: str) -> Deduplicator:
    ledger = Deduplicator()
    columns = ("key", "image__pixels_sha256", "question", "options", "answer")
    for values in Instance.objects.filter(dataset__name=name).order_by("pk").values_list(*columns).iterator():
        ledger.add_stored(*values)
    return ledger


def _fill(
    staged: Staged, ledger: Deduplicator, readings: Iterable[Reading], tick: Callable[[], None]
) -> None:
    pixels: dict[str, str] = {}
    open_answers: dict[str, set[str]] = defaultdict(set)
    for file, row, record, picture, problems in readings:
        tick()
        staged.problems += problems
        if picture:
            sha256 = record.image_sha256 if record else hashlib.sha256(picture.original).hexdigest()
            pixels[sha256] = picture.pixels_sha256
            staged.pictures.append((sha256, picture), size=len(picture.original) + len(picture.shown))
        if record:
            if not record.options:
                open_answers[record.task].add(record.answer)
            if key := ledger.admit(record, pixels[record.image_sha256], file=file, row=row):
                staged.add(key, record, [pixels[record.image_sha256]])
    staged.problems += ledger.problems
    staged.already_there = ledger.already_there
    staged.kinds = {task: infer_kind(answers).value for task, answers in open_answers.items()}


def _values(key: str, record: Record) -> dict[str, object]:
    """The row of Instance, ready for the database. `Staged.rows` relies on the first two."""
    return {
        "answer_kind": record.answer_kind,
        "task": record.task,
        "key": key,
        "image_id": record.image_sha256,
        "question": record.question,
        "options": json.dumps(record.options),
        "answer": record.answer,
        "profile": record.profile,
        "experiment": record.experiment,
        "difficulty": record.difficulty,
        "scene_key": record.scene_id,
        "family": record.prompt_family,
        "extra": json.dumps(record.extra),
        "seed": record.seed,
        "scene": "" if record.scene is None else json.dumps(record.scene),
        "decision": record.decision,
        # A world's correction arrives on its instances.
        "ruling": record.ruling or (Instance.Ruling.CORRECTED.value if record.corrected_answer else ""),
        "corrected_answer": record.corrected_answer,
        **dict.fromkeys(("more_images", "accepted_answers", "added_answers"), "[]"),
        **dict.fromkeys(("unit", "defect"), ""),
    }
