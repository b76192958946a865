"""Lists that were written into a cell of text."""

import ast
import re
import warnings
from contextlib import suppress

from pixelproof.formats.tables import parse_json

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ELEMENT = re.compile(rf"""\s*(?:({_QUOTED})\s*,?|([^,'"\[\]()]+)(?:,|$))""", re.DOTALL)


def parse_list(text: str) -> list[object] | None:
    """The elements of a JSON, Python or NumPy list, or else None. Nothing is evaluated."""
    text = text.strip()
    if text[:1] + text[-1:] not in ("[]", "()"):
        return None
    with suppress(ValueError):
        return list(parse_json(text))
    inner, at = text[1:-1].strip(), 0
    elements: list[object] = []
    while at < len(inner):
        if not (element := _ELEMENT.match(inner, at)):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                elements.append(ast.literal_eval(element[1]) if element[1] else element[2].strip())
        except (SyntaxError, ValueError):
            return None
        at = element.end()
    return elements
