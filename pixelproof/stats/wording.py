"""Estimates as people read them."""

from pixelproof.stats.agreement import NAMES, Agreement
from pixelproof.stats.intervals import Estimate


def number(value: float, *, percent: bool, places: int = 1) -> str:
    return f"{value:z.{places}%}" if percent else f"{value:z.2f}"


def span(low: float | None, high: float | None, *, percent: bool) -> str:
    """An interval, with as many places as it takes to tell its ends apart."""
    if low is None or high is None:
        return ""
    for extra in range(4):
        form = f"z.{1 + extra}%" if percent else f"z.{2 + extra}f"
        if format(low, form) != format(high, form):
            break
    return f"{low:{form}} to {high:{form}}"


def with_interval(estimate: Estimate, *, percent: bool) -> str:
    if estimate.value is None:
        return f"undefined. {estimate.reason}"
    clustered = span(estimate.clustered_low, estimate.clustered_high, percent=percent)
    return (
        f"{number(estimate.value, percent=percent, places=2)} "
        f"(95% interval {span(estimate.low, estimate.high, percent=percent)}; "
        + (f"with clustering {clustered}; " if clustered else "")
        + f"n = {estimate.n})"
    )


def agreement_lines(stats: Agreement) -> list[str]:
    return [
        f"  {title:<22}{with_interval(getattr(stats, name), percent=name == 'percent_agreement')}"
        for name, title in NAMES.items()
    ]
