"""A model report's charts."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.safestring import SafeString
from django.utils.text import Truncator

from pixelproof.apps.console.charts import Bar, bar_chart
from pixelproof.apps.evaluations.services.accuracy import Row
from pixelproof.apps.evaluations.services.tally import RULES

MAX_BARS = 100
_LABEL_LENGTH = 26


def accuracy_charts(rows: Sequence[Row], *, rule: str) -> dict[str, SafeString]:
    """For rows of one grouping: a chart that ranks the models, or else a chart of groups for each model."""
    charts = defaultdict(list)
    for row in rows:
        charts["" if row.by == "model" else row.model].append(row)
    return {model: _chart(model, part, rule) for model, part in charts.items()}


def _chart(model: str, rows: Sequence[Row], rule: str) -> SafeString:
    bars = []
    for row in rows[:MAX_BARS]:
        estimate = getattr(row, rule)
        marks = row.chance, row.human_accuracy.value
        bars.append(
            Bar(_label(row.group if model else row.model), estimate.value, estimate.low, estimate.high, marks)
        )
    if not model:
        bars.sort(key=lambda bar: -(bar.value or 0))
    subject = f"{Truncator(model).chars(40)} by {rows[0].by}" if model else "Accuracy"
    cut = f" (the first {MAX_BARS})" if len(rows) > MAX_BARS else ""
    names = ["Chance", "Human reviewers"] if any(row.human_accuracy.n for row in rows) else ["Chance"]
    return bar_chart(f"{subject}, {RULES[rule].lower()}{cut}", bars, mark_names=names)


def _label(name: str) -> str:
    """A long name loses its start, as `publisher/model` and a folder's path differ at the end."""
    return name if len(name) <= _LABEL_LENGTH else f"\u2026{name[1 - _LABEL_LENGTH :]}"
