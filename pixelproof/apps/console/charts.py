"""Charts as SVG that needs no script or style sheet, so the same text serves a page and a download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import Truncator

_LEFT, _WIDTH, _ROW, _TOP = 230, 380, 26, 34
_COLOURS = ("#56b4e9", "#e69f00", "#d55e00", "#009e73", "#cc79a7")


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None  # None is drawn as "undefined"
    low: float | None = None
    high: float | None = None
    marks: tuple[float | None, ...] = ()  # reference values, such as chance, in the order of `mark_names`
    note: str = ""  # stands after the value, such as "n = 40"


def bar_chart(
    title: str,
    bars: Sequence[Bar],
    *,
    scale: tuple[float, float] = (0, 1),
    number: str = "{:.0%}",
    mark_names: Sequence[str] = (),
) -> SafeString:
    """Horizontal bars from zero, each with its interval and reference marks."""
    start, end = scale

    def x(value: float) -> float:
        return round(_LEFT + _WIDTH * (min(max(value, start), end) - start) / ((end - start) or 1), 1)

    rows: list[dict[str, object]] = [
        {
            "label": bar.label,
            "note": bar.note,
            "text": "undefined" if bar.value is None else number.format(bar.value),
            "boxes": []
            if bar.value is None
            else [(min(x(0), x(bar.value)), round(abs(x(bar.value) - x(0)), 1), _COLOURS[0])],
            "whisker": None if bar.low is None or bar.high is None else (x(bar.low), x(bar.high)),
            "marks": [(x(m), c) for m, c in zip(bar.marks, _COLOURS[2:], strict=False) if m is not None],
        }
        for bar in bars
    ]
    ticks = [(x(value), number.format(value)) for value in (start + (end - start) * i / 4 for i in range(5))]
    return _draw(title, rows, ticks, list(zip(mark_names, _COLOURS[2:], strict=False)))


def share_chart(title: str, names: Sequence[str], counts: Sequence[tuple[str, Sequence[int]]]) -> SafeString:
    """A bar for each label, split into the shares of its counts."""
    rows: list[dict[str, object]] = []
    for label, parts in counts:
        left, boxes = float(_LEFT), []
        for part, colour in zip(parts, _COLOURS, strict=False):
            width = _WIDTH * part / (sum(parts) or 1)
            boxes.append((round(left, 1), round(width, 1), colour))
            left += width
        rows.append({"label": label, "text": " / ".join(map(str, parts)), "boxes": boxes})
    ticks = [(_LEFT + _WIDTH * i / 4, f"{i / 4:.0%}") for i in range(5)]
    return _draw(title, rows, ticks, list(zip(names, _COLOURS, strict=False)))


def _draw(
    title: str,
    rows: Sequence[dict[str, object]],
    ticks: Sequence[tuple[float, str]],
    legend: Sequence[tuple[str, str]],
) -> SafeString:
    bottom = _TOP + _ROW * len(rows)
    context = {
        "title": title,
        "rows": [
            row | {"y": _TOP + _ROW * i, "label": _short(str(row["label"]))} for i, row in enumerate(rows)
        ],
        "ticks": ticks,
        "legend": [(_LEFT + 150 * i, name, colour) for i, (name, colour) in enumerate(legend)],
        "bottom": bottom,
        "width": 880 if any(row.get("note") for row in rows) else 760,
        "height": bottom + (50 if legend else 26),
    }
    return render_to_string("console/chart.svg", context)


def _short(label: str) -> str:
    # XML has no way to write a control character.
    return Truncator(re.sub(r"[\x00-\x1f]", " ", label)).chars(32)
