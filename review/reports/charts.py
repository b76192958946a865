"""The report's charts."""

from collections.abc import Sequence

from django.utils.safestring import SafeString

from pixelproof.apps.console.charts import Bar, bar_chart, share_chart
from pixelproof.stats.intervals import Estimate
from review.reports.report import StudyReport
from review.reports.slices import Slice

MOST_BARS = 20


def report_charts(report: StudyReport) -> dict[str, SafeString]:
    """SVG by name. A chart with nothing to show is left out."""
    total = report.total
    if not total.instances:
        return {}
    outcomes = [f"Flagged by {name}" for name in report.account.outcome_names]
    coefficients = [*total.validity.named(), ("Agreement on flags", total.flag_agreement)]
    lowest = min(0, *(estimate.low or 0 for _, estimate in coefficients))
    reviewers = [each for each in report.account.reviewers if each.status != "excluded"][:MOST_BARS]
    charts = {
        "outcomes": share_chart(
            "Flags by group",
            outcomes,
            [(part.name, part.outcomes) for part in (*report.groups[:MOST_BARS], total)],
        ),
        "validity": bar_chart(
            "Agreement on validity, with 95% intervals",
            _bars(coefficients),
            scale=(-1 if lowest < 0 else 0, 1),
            number="{:.2f}",
        ),
        "flags": _rates("Instances with each flag", [(use.flag, use.instances) for use in report.flags]),
        "reviewers": _rates("Flag rate by reviewer", [(each.reviewer, each.flag_rate) for each in reviewers]),
    }
    for name, parts in (
        ("experiment", report.experiments),
        ("profile", report.profiles),
        ("world", report.worlds),
    ):
        if len(parts) > 1:
            charts[name] = _flagged(report.account.noun if name == "world" else name, parts)
    return charts


def _flagged(name: str, parts: Sequence[Slice]) -> SafeString:
    rows = [(part.name, part.flagged_share) for part in parts[:MOST_BARS]]
    return _rates(f"Instances flagged by anyone, by {name}", rows)


def _rates(title: str, rows: Sequence[tuple[str, Estimate]]) -> SafeString:
    highest = max((estimate.high or 0 for _, estimate in rows), default=0)
    top = next(top for top in (0.04, 0.2, 0.4, 1) if highest <= top)
    return bar_chart(title, _bars(rows), scale=(0, top), number="{:.1%}")


def _bars(rows: Sequence[tuple[str, Estimate]]) -> list[Bar]:
    return [Bar(label, estimate.value, estimate.low, estimate.high) for label, estimate in rows]
