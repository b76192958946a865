"""What lies around a table: the names of class labels, and the terms of use."""

import json
import posixpath
import re
from contextlib import suppress

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.details import json_object
from pixelproof.formats.reading.source_tables import SourceTable
from pixelproof.formats.reading.sources import OneTable, Source
from pixelproof.formats.records import Terms
from pixelproof.formats.tables import Row, column_key, parquet_metadata
from pixelproof.formats.tables.encoding import decode

_CARD_LICENCE = re.compile(r"\A---\s.*?^license:[\s\-\"']*([^\n\"']+).*?^---", re.DOTALL | re.MULTILINE)


def class_names(table: SourceTable) -> dict[str, list[str]]:
    """Hugging Face stores a ClassLabel as a number, and its names in the Parquet's metadata."""
    if table.is_parquet:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            features = json.loads(parquet_metadata(table.path)[b"huggingface"])["info"]["features"]
            return {
                column_key(name): [str(each) for each in feature["names"]]
                for name, feature in features.items()
                if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
            }
    return {}


def terms_in_row(row: Row) -> Terms:
    marked = row.text("not_for_training").strip().lower() not in ("", "false", "0", "no")
    return Terms(tidy(row.cells.get("licence")), tidy(row.cells.get("credit")), marked)


def terms_around(table: SourceTable) -> Terms:
    """From the nearest croissant.json, dataset card or LICENSE at or above the table."""
    parts = table.name.split("/")[:-1]
    for depth in range(len(parts), -1, -1):
        with suppress(InputError):
            licence, credit = _stated(table.source, "/".join(parts[:depth]))
            if licence or credit:
                return Terms(licence, credit)
    return Terms()


def _stated(source: Source, folder: str) -> tuple[str, str]:
    def text(name: str) -> str:
        return _text(source, posixpath.join(folder, name))

    croissant = json_object(text("croissant.json").strip()) or {}
    licence = _names(croissant.get("license"))
    if not licence and not isinstance(source, OneTable):  # a lone table may lie among unrelated files
        card = _CARD_LICENCE.match(text("README.md")[:20_000])
        heading = (text("LICENSE") or text("LICENSE.txt") or text("LICENSE.md")).strip().partition("\n\n")[0]
        licence = card[1].strip() if card else " ".join(heading.lstrip("#").split())[:200]
    return licence, _names(croissant.get("citeAs") or croissant.get("creator"))


def _names(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_names, value)))
    return tidy(value.get("name") or value.get("url") if isinstance(value, dict) else value)


def _text(source: Source, name: str) -> str:
    return decode(source.read(name) or b"", errors="replace").replace("\0", "")
