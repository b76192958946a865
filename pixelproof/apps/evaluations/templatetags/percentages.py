from django import template

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    return "\u2013" if share is None else f"{share:.1%}"


@register.filter
def points(change: float | None) -> str:
    """A change of a share in percentage points, with its sign."""
    return "\u2013" if change is None else f"{100 * change:+z.1f}".replace("-", "\u2212")
