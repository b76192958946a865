"""What lies around a table: ActiveVision's annotations, the names of class labels, and the terms of use."""

import json
import posixpath
import re
from contextlib import suppress
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy
from pixelproof.formats.reading.details import json_object
from pixelproof.formats.reading.layouts import Layout, SourceTable
from pixelproof.formats.reading.sources import OneTable, Source
from pixelproof.formats.records import Record, Terms
from pixelproof.formats.tables import Row, column_key, parquet_metadata
from pixelproof.formats.tables.encoding import decode

_CARD_LICENCE = re.compile(r"\A---\s.*?^license:[\s\-\"']*([^\n\"']+).*?^---", re.DOTALL | re.MULTILINE)
_VQA_PEOPLE = 10
_DOCVQA = {"docid", "ucsf_document_id", "operation/reasoning"}  # columns of DocVQA and InfographicVQA


class Annotations:
    """`annotations/TASK.jsonl` beside an ActiveVision table: the structure behind each answer."""

    def __init__(self, source: Source, table: SourceTable) -> None:
        self._source, self._folder = source, posixpath.dirname(table.name)
        self._tasks: dict[str, dict[str, str]] = {}

    def of(self, task: str, *names: str) -> dict[str, Any] | None:
        """The line whose id, or whose image's file name, is among the names."""
        if task not in self._tasks:
            self._tasks[task] = {}  # a broken file is reported once
            self._tasks[task] = self._read(f"annotations/{posixpath.basename(task)}.jsonl")
        lines = self._tasks[task]
        return next((json_object(lines[name]) for name in names if name in lines), None)

    def _read(self, name: str) -> dict[str, str]:
        lines: dict[str, str] = {}
        text = _text(self._source, posixpath.join(self._folder, name))
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            if not line:
                continue
            if (annotation := json_object(line)) is None:
                raise InputError(f"line {number} of {name} is not a JSON object")
            image = posixpath.basename(tidy(annotation.get("image") or annotation.get("file_name")))
            lines |= {label: line for label in (image, tidy(annotation.get("id"))) if label}
        return lines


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


def metric_of(table: SourceTable, record: Record, row: Row) -> str:
    """The score that the source plainly asks for. Empty for plain accuracy."""
    if table.is_export:
        return row.text("metric").strip()
    if len(record.accepted_answers) == _VQA_PEOPLE and len(set(record.accepted_answers)) < _VQA_PEOPLE:
        return "vqa"
    return "anls" if "answers" in table.names and not _DOCVQA.isdisjoint(table.names) else ""


def terms_around(source: Source, table: SourceTable) -> Terms:
    """From the nearest croissant.json, dataset card or LICENSE at or above the table."""
    marked = table.layout == Layout.ACTIVEVISION  # it is published for testing only
    parts = table.name.split("/")[:-1]
    for depth in range(len(parts), -1, -1):
        with suppress(InputError):
            licence, credit = _stated(source, "/".join(parts[:depth]))
            if licence or credit:
                return Terms(licence, credit, marked)
    return Terms(not_for_training=marked)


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
