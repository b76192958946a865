"""Shows an Estimate in a template."""

from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from pixelproof.stats.intervals import Estimate
from pixelproof.stats.wording import number, span

register = template.Library()


@register.filter
def rate(estimate: Estimate, noun: str = "world") -> SafeString:
    """A share with its interval. `noun` is what a clustered interval is clustered by."""
    return _cell(estimate, noun, percent=True)


@register.filter
def coefficient(estimate: Estimate, noun: str = "world") -> SafeString:
    return _cell(estimate, noun, percent=False)


@register.inclusion_tag("review/organiser/statistic.html")
def statistic(name: str, estimate: Estimate, percent: bool = False) -> dict[str, Any]:
    """A table row with all that is known about one statistic."""
    return {
        "name": name,
        "estimate": estimate,
        "value": None if estimate.value is None else number(estimate.value, percent=percent, places=2),
        "interval": span(estimate.low, estimate.high, percent=percent),
        "clustered": span(estimate.clustered_low, estimate.clustered_high, percent=percent),
    }


def _cell(estimate: Estimate, noun: str, *, percent: bool) -> SafeString:
    if estimate.value is None:
        return format_html('<abbr title="{}">undefined</abbr>', estimate.reason)
    interval = span(estimate.low, estimate.high, percent=percent).replace("% to ", "\u2013")
    if clustered := span(estimate.clustered_low, estimate.clustered_high, percent=percent):
        interval = format_html(
            '{}<br>by {} <span class="nowrap">{}</span>', interval, noun, clustered.replace("% to ", "\u2013")
        )
    return format_html("{}<br><small>{}</small>", number(estimate.value, percent=percent), interval)
