"""Edits one JSON value where it is written, with the spacing that it has."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.editing.edits import (
    InexpressibleError,
    RowEdits,
    Splice,
    by_first_step,
    is_dropped,
    spliced,
)
from pixelproof.formats.tables import column_key, parse_json
from pixelproof.formats.tables.jsons import Stream
from pixelproof.formats.tables.rows import Number


class Part(NamedTuple):
    """An element of an array, or a member of an object."""

    name: str | int
    start: int  # of a member's name
    value_start: int
    text: str  # of its value

    @property
    def end(self) -> int:
        return self.value_start + len(self.text)


def parts_of(stream: Stream) -> Iterator[Part]:
    """Of the array or object that comes next."""
    if stream.peek() == "[":
        for position, start in enumerate(stream.elements()):
            yield Part(position, start, start, stream.written())
    else:
        for name in stream.members():
            yield Part(name, stream.member_start, stream.position, stream.written())


def splices_among(parts: Iterable[tuple[Part, str | None]]) -> Iterator[Splice]:
    """Each part comes with its new text, or with None if it goes. It then takes one separator along."""
    kept_end = gone_start = None
    for part, text in parts:
        if text is None:
            gone_start = part.start if gone_start is None else gone_start
            continue
        if gone_start is not None:
            yield Splice(gone_start, part.start)
        if text != part.text:
            yield Splice(part.value_start, part.end, text)
        kept_end, gone_start = part.end, None
    if gone_start is not None:
        yield Splice(gone_start if kept_end is None else kept_end, part.end)


def edited_json(text: str, edits: RowEdits, *, escapes: bool) -> str:
    """With `escapes`, new text is written in ASCII."""
    if () in edits:
        return _written(edits[()], text, escapes=escapes)
    if text.startswith('"'):  # JSON within a text
        return json.dumps(edited_text(parse_json(text), edits), ensure_ascii=escapes)
    parts, wanted = _parts(text), by_first_step(edits)
    names = {_key(part.name): position for position, part in enumerate(parts)}  # of twins, the last is read
    texts: list[str | None] = [part.text for part in parts]
    added = []
    for step, inner in wanted.items():
        if (position := names.get(_key(step))) is not None:
            old = parts[position].text
            texts[position] = None if is_dropped(inner) else edited_json(old, inner, escapes=escapes)
        elif parts and isinstance((last := parts[-1]).name, str) and () in inner:
            colon = text[text.rindex('"', 0, last.value_start) + 1 : last.value_start]
            name, value = (_written(each, "", escapes=escapes) for each in (step, inner[()]))
            added.append(Splice(last.end, last.end, f"{_separator(text, parts)}{name}{colon}{value}"))
        else:
            raise InexpressibleError(f"its row has no place for {step!r}")
    return spliced(text, [*splices_among(zip(parts, texts, strict=True)), *added])


def edited_text(cell: str, edits: RowEdits) -> str:
    """A cell of text that holds JSON."""
    return edited_json(cell, edits, escapes=cell.isascii())


def _key(name: str | int) -> str:
    return column_key(str(name))


def _parts(text: str) -> list[Part]:
    try:
        return list(parts_of(Stream(io.StringIO(text, newline=""))))
    except InputError:
        raise InexpressibleError("its cell is nested, but not as JSON") from None


def _separator(text: str, parts: list[Part]) -> str:
    if len(parts) > 1:
        return text[parts[-2].end : parts[-1].start]
    return "," + (text[: parts[0].start].lstrip()[1:] or " ")


def _written(value: object, old: str, *, escapes: bool) -> str:
    if isinstance(value, Number):
        return str(value)
    if not isinstance(value, list):
        return json.dumps(value, ensure_ascii=escapes)
    elements = [_written(each, "", escapes=escapes) for each in value]
    if not (elements and old.startswith("[") and (parts := _parts(old))):
        return f"[{', '.join(elements)}]"
    return old[: parts[0].start] + _separator(old, parts).join(elements) + old[parts[-1].end :]
