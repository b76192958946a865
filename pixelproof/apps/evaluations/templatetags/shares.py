from django import template

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    return "\u2013" if share is None else f"{share:.1%}"
