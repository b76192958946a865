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
from pixelproof.formats.records import Terms

_SCANNED, _SHOWN = 100, 6


@dataclass
class Preview:
    layout: str = ""
    files: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # name to its first value
    detected: dict[str, str] = field(default_factory=dict)  # field to the columns that it is read from
    rows: list[tuple[Reading, str]] = field(default_factory=list)  # each with its thumbnail's URL
    problems: list[str] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)


def preview(*, path: Path, name: str, mapping: Mapping[str, str]) -> Preview:
    shown = Preview()
    try:
        with open_source(path, scratch=settings.HOME) as source:
            benchmark = Benchmark(source, mapping, limit=_SCANNED)
            shown.files = [table.name for table in benchmark.tables]
            _describe_columns(shown, benchmark, mapping)
            thumbnails: dict[str, str] = {}
            with closing(benchmark.readings(task=name, scratch=settings.HOME)) as readings:
                for reading in islice(readings, _SHOWN):
                    thumbnail = _thumbnail(reading.picture) if reading.picture else ""
                    if reading.record:
                        thumbnail = thumbnails.setdefault(reading.record.image_sha256, thumbnail)
                    shown.rows.append((reading, thumbnail))
            shown.problems, shown.terms = list(map(str, benchmark.problems[:_SHOWN])), benchmark.terms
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
    shown.detected = {
        name: ",".join(table.names[key] for key in origin.columns) for name, origin in origins.items()
    }


def _thumbnail(picture: Picture) -> str:
    small = Image.open(io.BytesIO(picture.shown)).convert("RGB")
    small.thumbnail((240, 240))
    return f"data:image/png;base64,{base64.b64encode(png_bytes(small)).decode()}"
