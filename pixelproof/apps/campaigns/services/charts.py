"""The charts that go with the tables across campaigns."""

import math

from pixelproof.apps.campaigns.services.tables import COLUMNS, Comparison
from pixelproof.apps.console.charts import Bar, bar_chart, share_chart

MOST_BARS = 60
# For each chart: the table that it stands under, its title, and the end of its axis where that is fixed.
CHARTS: dict[str, tuple[str, str, float | None]] = {
    "replays": ("Worlds", "Accepted worlds, by their latest replay", None),
    "accepted_per_hour": ("Throughput", "Accepted per hour of agent time", None),
    "repaired_share": ("Rejections and repairs", "Accepted after a repair of the inverse program", 1),
    "patterns_covered": ("Spatial patterns", "Patterns per campaign, of nine", 9),
    "patterns_in_ten": ("Spatial patterns", "Patterns in a random sample of ten worlds", 9),
    "hard_share": ("Hard worlds", "Hard worlds, of those evaluated", 1),
}


def chart(comparison: Comparison, name: str) -> str:
    """As SVG; empty where no group has the figure."""
    _, title, end = CHARTS[name]
    if name == "replays":
        counts = [(label, [f.replays[key] for key in (True, None, False)]) for label, f in comparison.groups]
        drawn = [row for row in counts if sum(row[1])]
        return share_chart(title, ["Passed", "Not replayed", "Failed"], drawn) if drawn else ""
    column, halves = COLUMNS[name], ("first", "second") if name == "accepted_per_hour" else ()
    bars = [
        Bar(label, value, marks=tuple(COLUMNS[f"per_hour_{half}_half"].value(figures) for half in halves))
        for label, figures in comparison.groups
        if (value := column.value(figures)) is not None
    ]
    if not bars:
        return ""
    end = end or 4 * math.ceil(max(value or 1 for bar in bars for value in (bar.value, *bar.marks)) / 4)
    names = [f"{half.capitalize()} half" for half in halves]
    return bar_chart(title, bars, scale=(0, end), number=column.number, mark_names=names)
