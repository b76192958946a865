"""Which column holds which field: as the user mapped it, or else by the usual names."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from pixelproof.errors import InputError
from pixelproof.formats.tables import Row, column_key

# Field to its usual columns, the likeliest first. A column serves the first field that claims it.
_USUAL = {
    "image": "decoded_image image file_name image_path images image_file image_filename filename img "
    "img_path image_name image_base64 image_1 picture file_path path file image_url",
    "question": "question query prompt problem question_text sentence instruction text",
    "options": "options choices candidates answer_choices answer_options",
    "answer": "answer correct_answer gt_answer ground_truth gold_answer gold label target gt answers",
    "answer_index": "",
    "id": "id example_id question_id instance_id sample_id item_id qid uid pid identifier index idx",
    "task": "task world world_id task_name category sub_task subtask",
    "hint": "",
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
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_FILE_PLACEHOLDERS = ("file", "split")  # the table's own name, where no column has theirs
_OPTION_COLUMN = re.compile(r"(?:option|choice)_?([a-z]|[0-9]+)")


@dataclass(frozen=True)
class Origin:
    """Where a field's value comes from: one column, a column per option, or else a template."""

    columns: tuple[str, ...] = ()
    template: str = ""

    def value(self, row: Row) -> object:
        if len(self.columns) == 1:
            return row.cells.get(self.columns[0])
        if self.columns:
            return {column: row.cells.get(column) for column in self.columns}
        return _PLACEHOLDER.sub(lambda name: row.text(name[1]).strip(), self.template)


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


def expected_columns(mapping: Mapping[str, str]) -> set[str]:
    usual = {column for columns in _USUAL.values() for column in columns.split()}
    return usual | {
        name for text in mapping.values() for name in _PLACEHOLDER.findall(text) or [text] if name
    }


def find_origins(names: Mapping[str, str], mapping: Mapping[str, str], *, stem: str) -> dict[str, Origin]:
    """`names` are the table's columns by key. A field that is mapped to nothing is left empty."""
    origins = {field: _mapped(field, text, names, stem) for field, text in mapping.items() if text}
    free = set(names).difference(*(origin.columns for origin in origins.values()))
    for field, usual in _USUAL.items():
        if field in mapping or (field == "answer" and "answer_index" in origins):
            continue
        columns = tuple(column for column in usual.split() if column in free)[:1]
        if field == "options" and not columns:
            columns = _option_columns(free)
        if columns:
            origins[field] = Origin(columns)
            free.difference_update(columns)
    return origins


def holds_questions(names: Collection[str], mapping: Mapping[str, str]) -> bool:
    """Tells a table of questions from the settings and notes that lie beside it."""
    telling = [*_USUAL["question"].split()[:3], *_USUAL["answer"].split()[:2]]
    telling += [column_key(mapping.get(field, "")) for field in ("question", "answer")]
    return any(column in names for column in telling) or (
        all(any(column in names for column in _USUAL[field].split()) for field in ("question", "answer"))
    )


def list_columns(names: Mapping[str, str]) -> str:
    return ", ".join(name[:40] for name in list(names.values())[:40])


def _mapped(field: str, text: str, names: Mapping[str, str], stem: str) -> Origin:
    def known(column: str) -> str:
        if column_key(column) not in names:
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
    return Origin(tuple(map(known, text.split(",") if field == "options" else [text])))


def _option_columns(free: Collection[str]) -> tuple[str, ...]:
    labels = {match[1].zfill(9): column for column in free if (match := _OPTION_COLUMN.fullmatch(column))}
    if len(labels) > 1:
        return tuple(labels[label] for label in sorted(labels))
    count = next((n for n, letter in enumerate(ascii_lowercase) if letter not in free), len(ascii_lowercase))
    return tuple(ascii_lowercase[:count]) if count > 1 else ()
