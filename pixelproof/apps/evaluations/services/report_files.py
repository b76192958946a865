"""A model report as CSV tables and SVG files."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from django.utils.text import slugify

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.accuracy import Row
from pixelproof.apps.evaluations.services.charts import accuracy_charts
from pixelproof.apps.evaluations.services.report import ModelReport
from pixelproof.apps.evaluations.services.tally import RULES
from pixelproof.formats.spreadsheet import write_csv
from pixelproof.stats.intervals import Estimate


def write_report(*, report: ModelReport, dataset: Dataset, folder: Path) -> None:
    (folder / "charts").mkdir(parents=True, exist_ok=True)
    write_csv(folder / "accuracy.csv", accuracy_table(report))
    write_csv(folder / "hard-worlds.csv", hard_table(report))
    write_csv(folder / "responses.csv", response_table(dataset))
    for by, grouped in groupby(report.rows, attrgetter("by")):
        rows = list(grouped)
        for rule in RULES:
            charts = accuracy_charts(rows, rule=rule)
            for number, (model, chart) in enumerate(charts.items(), 1):
                # The number keeps apart two names with the same slug.
                whose = f"-{number}-{slugify(model)[:80]}" if model else ""
                (folder / "charts" / f"{rule}-by-{by}{whose}.svg").write_text(chart, encoding="utf-8")


def accuracy_table(report: ModelReport) -> Iterator[list[object]]:
    ends = {field.name: ("", "_low", "_high") if field.type is Estimate else ("",) for field in fields(Row)}
    yield [name + end for name in ends for end in ends[name]]
    for row in report.rows:
        cells: list[object] = []
        for value in (getattr(row, name) for name in ends):
            cells += (value.value, value.low, value.high) if isinstance(value, Estimate) else (value,)
        yield cells


def hard_table(report: ModelReport) -> Iterator[list[object]]:
    yield [
        "world",
        "version",
        "standing",
        "status",
        "responses",
        *(f"wrong: {name}" for name in report.panel),
    ]
    for row in report.worlds:
        yield [row.world, row.version, row.standing, row.status.value, row.responses, *row.wrong]


def response_table(dataset: Dataset) -> Iterator[Sequence[object]]:
    """Every stored response, raw reply included. `correct` is by the recorded answer."""
    joined = {
        "id": "instance__key",
        "world": "instance__task",
        "model": "evaluator__name",
        "recorded_answer": "instance__answer",
    }
    own = [
        "status",
        "answer",
        "correct",
        "reply",
        "error",
        "input_tokens",
        "output_tokens",
        "cost",
        "created_at",
    ]
    yield [*joined, *own]
    rows = Response.objects.filter(instance__dataset=dataset).order_by("instance", "evaluator__name")
    yield from rows.values_list(*joined.values(), *own).iterator(chunk_size=2000)
