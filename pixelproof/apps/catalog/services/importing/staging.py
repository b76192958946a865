"""Reads and checks a whole source, and sets aside what is to be stored. It writes nothing that lasts."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pixelproof.answers import infer_kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.importing.spool import Spool, open_spool
from pixelproof.formats.reading.ledger import Ledger
from pixelproof.formats.reading.problems import Problem
from pixelproof.formats.reading.rows import Reading


@dataclass
class Staged:
    records: Spool  # of (key, Record)
    pictures: Spool  # of (hash, Picture)
    used_images: set[str] = field(default_factory=set)
    kinds: dict[str, str] = field(default_factory=dict)  # per task, for records that state none
    problems: list[Problem] = field(default_factory=list)
    already_there: int = 0


@contextmanager
def stage(*, name: str, readings: Iterable[Reading], tick: Callable[[], None]) -> Iterator[Staged]:
    ledger = Ledger()
    stored = Instance.objects.filter(dataset__name=name).order_by("pk")
    for values in stored.values_list(
        "key", "image__pixels_sha256", "question", "options", "answer"
    ).iterator():
        ledger.add_stored(*values)

    pixels: dict[str, str] = {}
    open_answers: dict[str, set[str]] = defaultdict(set)
    with open_spool() as records, open_spool() as pictures:
        staged = Staged(records, pictures)
        for reading in readings:
            tick()
            staged.problems += reading.problems
            if picture := reading.picture:
                sha256 = hashlib.sha256(picture.original).hexdigest()
                pixels[sha256] = picture.pixels_sha256
                pictures.append((sha256, picture))
            if not (record := reading.record):
                continue
            if not record.options:
                open_answers[record.task].add(record.answer)
            key = ledger.admit(record, pixels[record.image_sha256], file=reading.file, row=reading.row)
            if key is not None:
                records.append((key, record))
                staged.used_images.add(record.image_sha256)
        staged.problems += ledger.problems
        staged.already_there = ledger.already_there
        staged.kinds = {task: infer_kind(answers).value for task, answers in open_answers.items()}
        del ledger, pixels, open_answers  # or they would stay in memory while the caller stores the rest
        yield staged
