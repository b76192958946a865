"""Lists that were written into a cell of text."""

import ast
import re
import warnings
from contextlib import suppress

from pixelproof.formats.tables import parse_json

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ELEMENT = re.compile(rf"""\s*(?:({_QUOTED})\s*,?|([^,'"\[\]()]+)(?:,|$))""", re.DOTALL)
_BRACKET_OR_QUOTE = re.compile(r"""['"\[\]()]""")
# Something in quotes, a formula between dollars, or else one character.
_TOKEN = re.compile(
    r"""(?<![^\s,;|])(?:"[^"]*"|'[^']*')(?=\s*(?:[,;|]|$))"""
    r"""|\$[^$\s][^$]*(?<![\s,;])\$(?!\d)|.""",
    re.DOTALL,
)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Never cuts inside brackets, quotes or a formula, nor inside `1,250` where other commas have a space."""
    if separator not in text:
        return [text]
    parts, depth, spaced = [""], 0, ", " in text
    for token in _TOKEN.finditer(text):
        mark, at = token[0], token.start()
        depth = max(0, depth + (mark in ("(", "[", "{")) - (mark in (")", "]", "}")))
        in_number = mark == "," and spaced and text[at - 1 : at].isdigit() and text[at + 1 : at + 2].isdigit()
        if mark == separator and not depth and not in_number:
            parts.append("")
        else:
            parts[-1] += mark[1:-1] if len(mark) > 1 and mark[0] in "'\"" else mark
    return text.split(separator) if depth and text[0] not in "[{" else parts


def parse_list(text: str) -> list[object] | None:
    """The elements of a JSON, Python or NumPy list, or else None. Nothing is evaluated."""
    text = text.strip()
    if text[:1] + text[-1:] not in ("[]", "()"):
        return None
    with suppress(ValueError):
        return list(parse_json(text))
    inner, at = text[1:-1].strip(), 0
    if inner and not _BRACKET_OR_QUOTE.search(inner):
        parts = split_outside_brackets(inner.removesuffix(","), ",")
        return [part.strip() for part in parts]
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
