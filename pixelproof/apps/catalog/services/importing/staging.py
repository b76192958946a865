"""Reads and checks a whole source, and sets aside what is to be stored. It writes nothing that lasts."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from django.conf import settings
from django.db.models import QuerySet

from pixelproof.answers import Kind, row_kind, task_kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.importing.left_out import SkippedRow
from pixelproof.apps.catalog.services.importing.spool import Spool, open_spool
from pixelproof.formats.inference.account import Example
from pixelproof.formats.reading.benchmark import Benchmark
from pixelproof.formats.reading.deduplication import Deduplicator
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.rows import Reading
from pixelproof.formats.records import Record, content_hash

PLACE = ("source_file", "source_row", "source_part")
# Where one task comes with several standings, as two versions of a world can, the later of these is kept.
_STANDINGS = ("", "confirmed", "valid", "corrected", "suspect", "rejected")
# Gives the id of a row that the dataset has exactly so, and None for any other. The hashes are its images' pixels'.
Recognise = Callable[[Reading, Record, Sequence[str]], str | None]


@dataclass
class Staged:
    instances: Spool  # of values for the `columns`
    pictures: Spool  # of (hash, Picture)
    used_images: set[str] = field(default_factory=set)
    kinds: dict[str, str] = field(default_factory=dict)  # per task, for records that state none
    standings: dict[str, str] = field(default_factory=dict)  # per task
    problems: list[Problem] = field(default_factory=list)
    there: set[str] = field(default_factory=set)  # the keys of the dataset's instances that came again
    # Where those lie now. An update finds that out by itself.
    places: dict[str, tuple[str, int, int]] = field(default_factory=dict)
    unnamed: list[int] = field(default_factory=list)  # the positions of the rows that have no id of their own
    faulty: int = 0  # rows that are defective in themselves
    defective: int = 0  # those of them that are kept
    unlabelled: int = 0
    left_out: dict[str, str] = field(default_factory=dict)  # by key: why an export's row was unfit
    skipped: list[SkippedRow] = field(default_factory=list)
    repeats: int = 0  # questions whose answer an earlier one gives away
    first: Reading | None = None  # the first sound one

    @cached_property
    def columns(self) -> list[str]:
        return [*_values("", Record("", (), "", (), "", "")), "content_hash", *PLACE]

    @property
    def example(self) -> Example | None:
        if not (self.first and (record := self.first.record)):
            return None
        kind = stated_kind(record) or row_kind(_answers(record), self.kinds[record.task])
        wanted = replace(record, answer_kind=kind).form.wanted
        place, images = (self.first.file, self.first.row), len(record.image_hashes)
        return Example(*place, images, record.question, record.options, wanted, record.answer)

    def add(self, key: str, reading: Reading, record: Record, pixels: Sequence[str]) -> None:
        content = content_hash(pixels, record.question, record.options)
        if not record.id:
            self.unnamed.append(len(self.instances))
        self.instances.append(
            (*_values(key, record).values(), content, reading.file, reading.row, reading.part)
        )
        self.used_images.update(record.image_hashes)
        self.unlabelled += not (record.answer or record.defect or record.corrected_answer)
        if record.left_out:
            self.left_out[key] = record.left_out
        if record.standing:
            known = self.standings.get(record.task, "")
            self.standings[record.task] = max(known, record.standing, key=_STANDINGS.index)

    def rows(self) -> Iterator[tuple[object, ...]]:
        """With the kinds, which are known only after the last row."""

        @lru_cache(maxsize=4096)
        def inferred(task: str, answer: str, accepted: str) -> str:
            return row_kind(filter(None, [answer, *json.loads(accepted)]), Kind(self.kinds[task])).value

        for kind, *values in self.instances:
            yield kind or inferred(*values[:3]), *values


@contextmanager
def stage(
    benchmark: Benchmark, *, name: str, recognise: Recognise | None, tick: Callable[[], None]
) -> Iterator[Staged]:
    """Stages the rows that the dataset lacks. An update gives `recognise`, and then an id may have new content."""
    stored = Instance.current.filter(dataset__name=name)
    with open_spool() as instances, open_spool() as pictures:
        staged = Staged(instances, pictures)
        _fill(staged, benchmark, stored, name=name, recognise=recognise, tick=tick)
        yield staged


def _known_instances(instances: QuerySet[Instance]) -> Deduplicator:
    known = Deduplicator()
    for values in instances.order_by("pk").values_list("key", "content_hash", "answer").iterator():
        known.add_known(*values)
    return known


def _fill(
    staged: Staged,
    benchmark: Benchmark,
    stored: QuerySet[Instance],
    *,
    name: str,
    recognise: Recognise | None,
    tick: Callable[[], None],
) -> None:
    known = _known_instances(stored.none() if recognise else stored)
    # Most of an update's images are stored already, and decoding them again would take most of its time.
    images = stored.filter(image__isnull=False) if recognise else stored.none()
    pixel_hashes: dict[str, str] = dict(images.values_list("image", "image__pixels_sha256").iterator())
    open_answers: dict[str, Counter[str]] = defaultdict(Counter)
    for reading in benchmark.readings(task=name, scratch=settings.HOME, known_images=pixel_hashes):
        tick()
        staged.problems += reading.problems
        staged.faulty += reading.faulty
        for sha256, picture in reading.pictures:
            pixel_hashes[sha256] = picture.pixels_sha256
            staged.pictures.append((sha256, picture), size=len(picture.original) + len(picture.redrawn))
        if record := reading.record:
            staged.defective += reading.faulty
            staged.first = staged.first or (None if reading.faulty else reading)
            if not record.options:
                open_answers[record.task][record.answer] += bool(
                    record.answer
                )  # a defective row may have none
            pixels = [pixel_hashes[sha256] for sha256 in record.image_hashes]
            if recognise and known.is_free(record.id) and (key := recognise(reading, record, pixels)):
                known.pass_over(record.id, key)
            elif (key := known.admit(record, pixels, file=reading.file, row=reading.row)) is None:
                continue
            elif key in known.there and not recognise:
                staged.places[key] = reading.file, reading.row, reading.part
            else:
                staged.add(key, reading, record, pixels)
        else:
            staged.skipped.append(
                SkippedRow(reading.file, reading.row, reading.part, reading.id, reading.split)
            )
    staged.problems += known.problems
    staged.there, staged.repeats = known.there, 0 if recognise else known.repeats
    staged.kinds = {task: task_kind(counts.elements()).value for task, counts in open_answers.items()}


def _answers(record: Record) -> Iterator[str]:
    return filter(None, [record.answer, *record.accepted_answers])


def stated_kind(record: Record) -> str:
    """Decimals or a tolerance make a number of an answer that is one, whatever else its task holds."""
    if record.answer_kind or not (record.precision or record.tolerance):
        return record.answer_kind
    return row_kind(_answers(record), Kind.NUMBER).value


def _ruling(record: Record) -> str:
    """What a ruling on the world or on the scene changed arrives as a ruling on the instance."""
    is_changed = record.corrected_answer not in ("", record.answer)
    if record.ruling in ("", Instance.Ruling.VALID) and is_changed:
        return Instance.Ruling.CORRECTED.value
    # With final labels, the correction is the recorded answer already.
    is_applied = record.corrected_answer == record.answer and not record.accepted_answers
    if record.ruling == Instance.Ruling.CORRECTED and is_applied:
        return Instance.Ruling.VALID.value
    return record.ruling or (Instance.Ruling.VALID.value if record.added_answers else "")


def _values(key: str, record: Record) -> dict[str, object]:
    """The row of Instance, ready for the database. `Staged.rows` relies on the first four."""
    ruling = _ruling(record)
    return {
        "answer_kind": stated_kind(record),
        "task": record.task,
        "answer": record.answer,
        "accepted_answers": _json(record.accepted_answers),
        "key": key,
        "image_id": record.image_hashes[0] if record.image_hashes else None,
        "more_images": _json(record.image_hashes[1:]),
        "question": record.question,
        "options": _json(record.options),
        "unit": record.unit,
        "precision": record.precision,
        "tolerance": record.tolerance,
        "defect": record.defect,
        "profile": record.profile,
        "experiment": record.experiment,
        "difficulty": record.difficulty,
        "scene_key": record.scene_id,
        "family": record.prompt_family,
        "extra": json.dumps(record.extra),
        "seed": record.seed,
        "scene": "" if record.scene is None else json.dumps(record.scene),
        "decision": record.decision,
        "ruling": ruling,
        "corrected_answer": record.corrected_answer if ruling == Instance.Ruling.CORRECTED else "",
        "added_answers": _json(record.added_answers),
    }


@lru_cache(maxsize=256)  # most rows have none, or the same options
def _json(texts: tuple[str, ...]) -> str:
    return json.dumps(texts)
