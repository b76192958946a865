from django import template

from pixelproof.apps.jobs.registry import spelled_for
from pixelproof.params import Interface

register = template.Library()


@register.filter
def with_labels(message: object, kind: str) -> str:
    """A message about a job of this kind, with its form's labels in place of flags."""
    return spelled_for(kind, str(message), Interface.FORM)
