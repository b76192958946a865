"""`{{ text|typeset }}` shows a question, option or answer, with its mathematics typeset."""

from django import template
from django.utils.safestring import SafeString

from pixelproof import typesetting

register = template.Library()


@register.filter
def typeset(text: object) -> SafeString:
    """For an element's content only: the result is HTML, so it cannot stand in an attribute or an <option>."""
    return SafeString(typesetting.typeset("" if text is None else str(text)))


@register.filter
def typeset_text(message: str) -> SafeString:
    """Leaves a message alone that is HTML already, as Django's own are."""
    return message if isinstance(message, SafeString) else typeset(message)
