"""Reads a list of instances' ids."""

import re
from contextlib import suppress
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.tables import as_text, parse_json, read_table
from pixelproof.formats.tables.encoding import EncodingError, open_text

_HEADER = re.compile(r'(?im)(^|[,;\t])[ "]*id[ "]*($|[,;\t])')


def read_ids(path: Path, encoding: str) -> list[str]:
    """From a table's `id` column, a JSON list, or a text file with one id a line. Repeats are dropped."""
    found = _listed(path, encoding)
    if found is None:
        found = [row.text("id") for row in read_table(path, required=["id"], encoding=encoding)]
    if not (ids := list(dict.fromkeys(filter(None, map(str.strip, found))))):
        raise InputError(f"{path.name}: it holds no ids")
    return ids


def _listed(path: Path, encoding: str) -> list[str] | None:
    """None if the file is a table."""
    with path.open("rb") as binary:
        if binary.read(4) in (b"PAR1", b"PK\x03\x04"):
            return None
    try:
        with open_text(path, encoding) as file:
            text = file.read().strip()
    except EncodingError as error:
        raise InputError(f"{path.name}: {error}") from None
    if re.match(r'\[\s*["\d]', text) and text.endswith("]"):
        with suppress(ValueError):  # an id may begin with a bracket
            return [as_text(each) for each in parse_json(text)]
    if re.match(r'(\[\s*)?\{\s*"', text) or _HEADER.search(text[:4096]):
        return None
    return text.split("\n")
