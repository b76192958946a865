"""The first rows of an upload as they would be imported, to choose or mend a recipe by."""

import base64
import io
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from django.conf import settings
from PIL import Image

from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.importing.planning import plan_of, settings_of
from pixelproof.errors import InputError
from pixelproof.formats.images import Picture
from pixelproof.formats.inference import Doubt, Plan
from pixelproof.formats.inference.account import account, read_as
from pixelproof.formats.reading.benchmark import Benchmark
from pixelproof.formats.reading.rows import Reading
from pixelproof.formats.recipes import recipe_text
from pixelproof.formats.records import Terms

_SCANNED, _SHOWN = 5000, 6


@dataclass
class Preview:
    files: list[str] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # name to its first value
    read_as: dict[str, str] = field(default_factory=dict)  # field to the columns that it is read from
    recipe: str = ""  # as TOML
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rows: list[tuple[Reading, list[str]]] = field(default_factory=list)  # each with its thumbnails' URLs
    terms: Terms = field(default_factory=Terms)


def preview(params: Import) -> Preview:
    try:
        with plan_of(params, is_local=False, limit=_SCANNED) as plan:
            return _preview(params, plan)
    except InputError as error:
        return Preview(problems=[str(error)])


def _preview(params: Import, plan: Plan) -> Preview:
    benchmark = Benchmark([] if plan.doubts else plan.tables, settings_of(params, is_local=False))
    rows, thumbnails = [], dict[str, str]()
    with closing(benchmark.readings(task=params.name, scratch=settings.HOME)) as readings:
        for row in islice(readings, _SHOWN):
            thumbnails |= {sha256: thumbnail(picture) for sha256, picture in row.pictures}
            hashes = row.record.image_hashes if row.record else [sha256 for sha256, _ in row.pictures]
            rows.append((row, [thumbnails[sha256] for sha256 in hashes]))
    notes = account(plan)
    if any(table.size >= _SCANNED for table in plan.sources):
        notes.append(f"This preview judges by the first {_SCANNED:,} rows; the import, by all.")
    table = next((table for table in plan.sources if table.size), None)
    problems = [*plan.problems, *benchmark.problems]
    return Preview(
        files=[table.name for table in plan.sources],
        splits=plan.splits,
        columns={name: table.first.text(key)[:80] for key, name in table.names.items()} if table else {},
        read_as=read_as(plan.recipe.tables[-1]),
        recipe=recipe_text(plan.recipe),
        notes=notes,
        doubts=plan.doubts,
        problems=[str(each) for each in problems if each.blocking][:_SHOWN],
        warnings=[str(each) for each in problems if not each.blocking][:_SHOWN],
        rows=rows,
        terms=benchmark.terms | Terms(not_for_training=plan.recipe.not_for_training),
    )


def thumbnail(picture: Picture) -> str:
    small = Image.open(io.BytesIO(picture.shown)).convert("RGB")
    small.thumbnail((240, 240))
    small.save(file := io.BytesIO(), "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
