"""Which column holds which field: as the user mapped it, or else by the usual names."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_lowercase

from pixelproof.errors import InputError
from pixelproof.formats.tables import Row, as_text, column_key, parse_json

# Field to its usual columns, the likeliest first. A column serves the first field that claims it.
_USUAL = {
    "image": "decoded_image image file_name image_path image_file image_filename filename img "
    "img_path image_name image_base64 image_1 image1 image_0 picture file_path path file "
    "image_url",
    "images": "images image_paths file_names",
    "question": "question query prompt problem question_text sentence instruction text",
    "options": "options choices candidates answer_choices answer_options",
    "answer": "answer correct_answer gt_answer ground_truth gold_answer gold label target gt "
    "multiple_choice_answer answers",
    "answer_text": "answer_text",
    "answer_letter": "answer_letter",
    "answer_index": "answer_index answer_idx",
    "answer_number": "",
    "accepted_answers": "accepted_answers",
    "id": "id example_id question_id questionid instance_id sample_id item_id qid uid pid identifier index idx",
    "task": "task world world_id task_name category sub_task subtask",
    "hint": "hint",
    "unit": "unit",
    "precision": "precision",
    "tolerance": "tolerance",
    "answer_kind": "answer_kind",
    "profile": "profile category",
    "experiment": "experiment",
    "difficulty": "difficulty",
    "scene_id": "scene_id",
    "prompt_family": "prompt_family",
    "seed": "seed",
    "scene": "scene",
    "decision": "decision",
    "image_sha256": "image_sha256 sha256",
}
FIELDS = tuple(_USUAL)
# One of these holds the key. The first leaves it to the rows to show how it names an option.
ANSWER_FIELDS = ("answer", "answer_text", "answer_letter", "answer_index", "answer_number")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_FILE_PLACEHOLDERS = ("file", "split")  # the table's own name, where no column has theirs
_OPTION_COLUMN = re.compile(r"(?:option|choice)_?([a-z]|[0-9]+)")
_IMAGE_COLUMN = re.compile(r"image_?([0-9]{1,3})")


@dataclass(frozen=True)
class Origin:
    """Where a field's value comes from: one column, a column per option or image, or else a template.

    A column such as `metadata.task` may be a path into a nested one.
    """

    columns: tuple[str, ...] = ()
    template: str = ""

    def value(self, row: Row) -> object:
        if len(self.columns) == 1:
            return _cell(row, self.columns[0])
        if self.columns:
            return {column: _cell(row, column) for column in self.columns}
        return _PLACEHOLDER.sub(lambda name: as_text(_cell(row, name[1])).strip(), self.template)

    def label(self, names: Mapping[str, str]) -> str:
        """As a mapping would spell it."""
        return ",".join(names.get(column, column) for column in self.columns) or self.template

    def is_nested(self, names: Mapping[str, str]) -> bool:
        return any(column not in names for column in self._sources)

    def is_filled(self, row: Row) -> bool:
        return all(_cell(row, column) is not None for column in self._sources)

    @property
    def _sources(self) -> list[str]:
        return [*self.columns, *_PLACEHOLDER.findall(self.template)]


def _cell(row: Row, column: str) -> object:
    if column in row.cells or "." not in column:
        return row.cells.get(column)
    cell: object = row.cells
    for step in column.split("."):
        if isinstance(cell, str):  # a CSV holds what is nested as JSON text
            with suppress(ValueError):
                cell = parse_json(cell)
        cell = _step(cell, step)
    return cell


def _step(cell: object, name: str) -> object:
    """Into an object by a key, into a list by a position, or into each object of a list."""
    if isinstance(cell, Mapping):
        return next((value for key, value in cell.items() if column_key(key) == name), None)
    if not isinstance(cell, list):
        return None
    if name.isdecimal():
        return cell[int(name)] if int(name) < len(cell) else None
    found = [_step(each, name) if isinstance(each, Mapping) else None for each in cell]
    return found if any(each is not None for each in found) else None


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        field, equals, column = pair.partition("=")
        if not equals:
            raise InputError(f"A mapping is FIELD=COLUMN, as in question=sentence, not {pair!r}.")
        if column_key(field) in mapping:
            raise InputError(f"The field {field!r} is mapped twice.")
        mapping[column_key(field)] = column.strip()
    return mapping


def check_mapping(mapping: Mapping[str, str]) -> None:
    if unknown := [field for field in mapping if field not in FIELDS]:
        raise InputError(f"There is no field {unknown[0]!r} to map. The fields are: {', '.join(FIELDS)}.")
    if len(keys := [field for field in ANSWER_FIELDS if mapping.get(field)]) > 1:
        raise InputError(f"Map only one of {' and '.join(keys)}.")


def expected_columns(mapping: Mapping[str, str]) -> set[str]:
    usual = {column for columns in _USUAL.values() for column in columns.split()}
    return usual | {
        column
        for text in mapping.values()
        for name in _PLACEHOLDER.findall(text) or [text]
        for column in (name, name.partition(".")[0])
        if name
    }


def find_origins(names: Mapping[str, str], mapping: Mapping[str, str], *, stem: str) -> dict[str, Origin]:
    """`names` are the table's columns by key. A field that is mapped to nothing is left empty."""
    origins = {field: _mapped(field, text, names, stem) for field, text in mapping.items() if text}
    free = set(names).difference(*(origin.columns for origin in origins.values()))
    for field, usual in _USUAL.items():
        has_answer = not origins.keys().isdisjoint(ANSWER_FIELDS)
        if field in mapping or (field in ANSWER_FIELDS and has_answer):
            continue
        if field in ("image", "images") and not mapping.keys().isdisjoint(("image", "images")):
            continue
        columns = tuple(column for column in usual.split() if column in free)[:1]
        if field == "options" and not columns:
            columns = _option_columns(free)
        if field == "image" and columns:
            columns = _image_columns(columns[0], free)
        if field == "accepted_answers" and "answers" in free and "multiple_choice_answer" in names:
            columns = ("answers",)  # as in VQAv2; beside another answer column, it may hold the options
        if columns:
            origins[field] = Origin(columns)
            free.difference_update(columns)
    return origins


def _image_columns(first: str, free: Collection[str]) -> tuple[str, ...]:
    """MMMU and its kin spread a question's images over numbered columns."""
    numbered = {int(match[1]): column for column in free if (match := _IMAGE_COLUMN.fullmatch(column))}
    if first in numbered.values():
        return tuple(numbered[number] for number in sorted(numbered))
    following = [numbered[number] for number in sorted(numbered)] if min(numbered, default=0) == 2 else []
    return first, *following, *(name for name in ("more_images", "more_images_file_names") if name in free)


def holds_questions(names: Collection[str], mapping: Mapping[str, str]) -> bool:
    """Tells a table of questions from the settings and notes that lie beside it."""
    telling = [*_USUAL["question"].split()[:3], *_USUAL["answer"].split()[:2]]
    mapped = [column_key(mapping.get(field, "")) for field in ("question", *ANSWER_FIELDS)]
    telling += [*mapped, *(column.partition(".")[0] for column in mapped)]
    return any(column in names for column in telling) or (
        all(any(column in names for column in _USUAL[field].split()) for field in ("question", "answer"))
    )


def list_columns(names: Mapping[str, str]) -> str:
    return ", ".join(name[:40] for name in list(names.values())[:40])


def _mapped(field: str, text: str, names: Mapping[str, str], stem: str) -> Origin:
    def known(column: str) -> str:
        if column_key(column) not in names and column_key(column).partition(".")[0] not in names:
            raise InputError(
                f"{field} is mapped to {column.strip()!r}, but the columns are: {list_columns(names)}"
            )
        return column_key(column)

    def placeholder(name: re.Match[str]) -> str:
        return stem if name[1] in _FILE_PLACEHOLDERS and name[1] not in names else f"{{{known(name[1])}}}"

    if column_key(text) in names:
        return Origin((column_key(text),))
    if len(text) > 2 and text[0] == text[-1] == '"':
        return Origin(template=_PLACEHOLDER.sub(placeholder, text[1:-1]))
    if _PLACEHOLDER.search(text) or (field == "options" and (text.startswith("[") or "|" in text)):
        return Origin(template=_PLACEHOLDER.sub(placeholder, text))
    return Origin(tuple(map(known, text.split(",") if field in ("options", "image") else [text])))


def _option_columns(free: Collection[str]) -> tuple[str, ...]:
    labels = {match[1].zfill(9): column for column in free if (match := _OPTION_COLUMN.fullmatch(column))}
    if len(labels) > 1:
        return tuple(labels[label] for label in sorted(labels))
    count = next((n for n, letter in enumerate(ascii_lowercase) if letter not in free), len(ascii_lowercase))
    return tuple(ascii_lowercase[:count]) if count > 1 else ()
