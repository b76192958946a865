"""A model report as CSV tables and SVG charts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from django.utils.safestring import SafeString
from django.utils.text import Truncator, slugify

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.charts import Bar, bar_chart
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.comparison import ComparedModel, LeaderboardComparison
from pixelproof.apps.evaluations.services.report import AccuracyRow, ModelReport, NoImageRow
from pixelproof.apps.evaluations.services.scored_instances import ruled_instances, scored_instances
from pixelproof.formats.spreadsheet import write_csv
from pixelproof.infrastructure.moments import one_moment
from pixelproof.stats.intervals import Estimate

MAX_BARS = 100
_LABEL_LENGTH = 26


def write_report(*, report: ModelReport, dataset: Dataset, folder: Path) -> None:
    (folder / "charts").mkdir(parents=True, exist_ok=True)
    write_csv(folder / "accuracy.csv", accuracy_table(report))
    write_csv(folder / "hard-worlds.csv", hard_table(report))
    write_csv(folder / "responses.csv", response_table(dataset))
    if report.no_image:
        write_csv(folder / "no-image.csv", no_image_table(report))
    for by, grouped in groupby(report.rows, attrgetter("by")):
        rows = list(grouped)
        for rule, title in report.charted.items():
            charts = accuracy_charts(rows, rule=rule, title=title)
            for number, (model, chart) in enumerate(charts.items(), 1):
                # The number keeps apart two names with the same slug.
                whose = f"-{number}-{slugify(model)[:80]}" if model else ""
                (folder / "charts" / f"{rule}-by-{slugify(by)[:80]}{whose}.svg").write_text(
                    chart, encoding="utf-8"
                )


def accuracy_table(report: ModelReport) -> Iterator[list[object]]:
    return _table(AccuracyRow, report.rows)


def no_image_table(report: ModelReport) -> Iterator[list[object]]:
    return _table(NoImageRow, report.no_image)


def comparison_table(comparison: LeaderboardComparison) -> Iterator[list[object]]:
    return _table(ComparedModel, comparison.models)


def _table(kind: Any, rows: Sequence[object]) -> Iterator[list[object]]:
    """A column for each field of the dataclass, and three for an estimate."""
    ends = {field.name: ("", "_low", "_high") if field.type is Estimate else ("",) for field in fields(kind)}
    yield [name + end for name in ends for end in ends[name]]
    for row in rows:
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
    with one_moment():
        yield from _response_rows(dataset)


def _response_rows(dataset: Dataset) -> Iterator[Sequence[object]]:
    """Every stored response. `correct` is by the recorded answer, and `final_correct` is what reports count.

    `final_correct` is empty where the instance is left out of scores. Where a file's verdict gave the score,
    `own_correct` is ours, by the recorded answer.
    """
    joined = {
        "id": "instance__key",
        "world": "instance__task",
        "model": "evaluator__name",
        "recorded_answer": "instance__answer",
    }
    own = [
        *(
            "status",
            "answer",
            "correct",
            "reply",
            "error",
            "input_tokens",
            "output_tokens",
            "cost",
            "created_at",
        ),
        "scored_by",
    ]
    yield [*joined, *own, "final_answer", "final_correct", "left_out", "file_verdict", "own_correct", "judge"]
    rows: Any = Response.objects.filter(instance__dataset=dataset, instance__retired_in=0).order_by(
        "instance", "evaluator__name"
    )
    items = ruled_instances(dataset)
    if rows.filter(scored_by=Response.BY_FILE).exists():
        items = {item.id: item for item in scored_instances(dataset)}
    wanted = rows.values_list(
        *joined.values(), *own, "instance", "verdict", "judgement__judge__name", named=True
    )
    for row in wanted.iterator(chunk_size=2000):
        final: tuple[object, ...] = (row.instance__answer, row.correct, "")
        ours = row.correct
        if item := items.get(row.instance):
            label = item.label
            right = None if label.left_out else label.accepts(row.answer, as_recorded=row.correct)
            final = (label.answer, right, label.left_out)
            if row.scored_by == Response.BY_FILE:
                ours = label.recorded.accepts(row.answer or None)
        yield (*row[:-3], *final, row.verdict, ours, row.judgement__judge__name)


def accuracy_charts(rows: Sequence[AccuracyRow], *, rule: str, title: str) -> dict[str, SafeString]:
    """For rows of one grouping: a chart that ranks the models, or else a chart of groups for each model."""
    charts = defaultdict(list)
    for row in rows:
        charts["" if row.by == "model" else row.model].append(row)
    return {model: _chart(model, part, rule, title) for model, part in charts.items()}


def _chart(model: str, rows: Sequence[AccuracyRow], rule: str, title: str) -> SafeString:
    bars = []
    for row in rows[:MAX_BARS]:
        is_score = (
            rule == "score"
        )  # it has no interval, and chance and the reviewers are given as plain accuracy
        estimate = Estimate(row.score, None, None, n=row.replies) if is_score else getattr(row, rule)
        marks = () if is_score else (row.chance, row.human_accuracy.value)
        counts = {
            "unread": row.unparseable,
            "refused": row.refused,
            "cut off": row.incomplete,
            "failed": row.failed,
        }
        note = ", ".join(
            [f"n = {estimate.n:,}", *(f"{count:,} {what}" for what, count in counts.items() if count)]
        )
        label = _label(row.group if model else row.model)
        bars.append(Bar(label, estimate.value, estimate.low, estimate.high, marks, note))
    if not model:
        bars.sort(key=lambda bar: -(bar.value or 0))
    subject = f"{Truncator(model).chars(40)} by {rows[0].by}: " if model else ""
    cut = f" (the first {MAX_BARS})" if len(rows) > MAX_BARS else ""
    names = ["Chance", "Human reviewers"] if any(row.human_accuracy.n for row in rows) else ["Chance"]
    return bar_chart(f"{subject}{title}{cut}", bars, mark_names=[] if rule == "score" else names)


def _label(name: str) -> str:
    """A long name loses its start, as `publisher/model` and a folder's path differ at the end."""
    return name if len(name) <= _LABEL_LENGTH else f"\u2026{name[1 - _LABEL_LENGTH :]}"
