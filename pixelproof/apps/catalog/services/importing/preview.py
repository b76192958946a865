"""The first rows of a source as they would be imported, to choose a mapping by."""

import base64
import io
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from django.conf import settings
from PIL import Image

from pixelproof.errors import InputError
from pixelproof.formats.images import Picture, png_bytes
from pixelproof.formats.reading.archives import open_source
from pixelproof.formats.reading.benchmark import Benchmark
from pixelproof.formats.reading.columns import find_origins
from pixelproof.formats.reading.rows import Reading
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.records import Terms

_SCANNED, _SHOWN = 5000, 6


@dataclass
class Preview:
    layout: str = ""
    files: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # name to its first value
    detected: dict[str, str] = field(default_factory=dict)  # field to the columns that it is read from
    rows: list[tuple[Reading, str]] = field(default_factory=list)  # each with its thumbnail's URL
    problems: list[str] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)
    thumbnails: list[list[str]] = field(default_factory=list)  # the URLs of all the images of each row
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)

    @property
    def pictured_rows(self) -> list[tuple[Reading, list[str]]]:
        return [(row, urls) for (row, _), urls in zip(self.rows, self.thumbnails, strict=True)]


def preview(
    *, path: Path, name: str, mapping: Mapping[str, str], reading: ReadSettings | None = None
) -> Preview:
    shown = Preview()
    try:
        with open_source(path, scratch=settings.HOME) as source:
            benchmark = Benchmark(source, mapping, limit=_SCANNED, settings=reading)
            shown.files, shown.splits = [table.name for table in benchmark.tables], benchmark.splits
            _describe_columns(shown, benchmark, mapping)
            thumbnails: dict[str, str] = {}
            with closing(benchmark.readings(task=name, scratch=settings.HOME)) as readings:
                for row in islice(readings, _SHOWN):
                    thumbnails |= {sha256: _thumbnail(picture) for sha256, picture in row.pictures}
                    hashes = row.record.image_hashes if row.record else [sha256 for sha256, _ in row.pictures]
                    shown.thumbnails.append([thumbnails[sha256] for sha256 in hashes])
                    shown.rows.append((row, next(iter(shown.thumbnails[-1]), "")))
            shown.problems = [str(each) for each in benchmark.problems if each.blocking][:_SHOWN]
            shown.warnings = [str(each) for each in benchmark.problems if not each.blocking][:_SHOWN]
            shown.terms, shown.notes = benchmark.terms, list(benchmark.notes())
            if benchmark.key_readings and any(table.size >= _SCANNED for table in benchmark.tables):
                shown.notes.append(f"This preview judges by the first {_SCANNED:,} rows; the import, by all.")
    except InputError as error:
        shown.problems = [str(error)]
    return shown


def _describe_columns(shown: Preview, benchmark: Benchmark, mapping: Mapping[str, str]) -> None:
    if not (table := next((table for table in benchmark.tables if table.size), None)):
        return
    first = next(table.rows())
    shown.layout = table.layout.value
    shown.columns = {name: first.text(key)[:80] for key, name in table.names.items()}
    origins = find_origins(table.names, {}, stem=table.stem)
    with suppress(InputError):  # reading the rows reports it
        origins = table.origins(mapping)
    shown.detected = {name: origin.label(table.names) for name, origin in origins.items()}


def _thumbnail(picture: Picture) -> str:
    small = Image.open(io.BytesIO(picture.shown)).convert("RGB")
    small.thumbnail((240, 240))
    return f"data:image/png;base64,{base64.b64encode(png_bytes(small)).decode()}"
