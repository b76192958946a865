"""Which column holds each field that a recipe does not name."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

from pixelproof.errors import InputError
from pixelproof.formats.images import is_image
from pixelproof.formats.inference.doubts import Choice, Doubt
from pixelproof.formats.reading import companions
from pixelproof.formats.reading.choices import letter_in, tidy, whole_number
from pixelproof.formats.reading.columns import Origin, list_columns
from pixelproof.formats.reading.details import texts_in
from pixelproof.formats.reading.image_cells import NUMBERED_IMAGE, images_in
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.reading.settings import ReadSettings
from pixelproof.formats.reading.source_tables import SourceTable, class_folders
from pixelproof.formats.reading.sources import IMAGE_SUFFIXES
from pixelproof.formats.recipes import KeyReading
from pixelproof.formats.recipes.schema import IMAGE_FIELDS
from pixelproof.formats.tables import column_key

USUAL: dict[str, list[str]] = {
    field: names.split()
    for field, names in tomllib.loads((Path(__file__).parent / "usual.toml").read_text()).items()
}
_BY_COLUMN = {
    reading.field: reading for reading in KeyReading
}  # columns whose names say how keys are written
_OPTION_COLUMN = re.compile(r"(?:option|choice)_?([a-z]|[0-9]+)")
_MAYBE_AN_OPTION = re.compile(r"(op|opt|a|ans|answer|candidate|alternative)_?(?:[a-j]|[0-9])")
_MAYBE_OPTIONS = re.compile(r"option|choice|candidate|alternative|possible_answers")
_ADVICE = {
    "image": "map one, as in image=COLUMN, or a template, as in image=images/{id}.png, or image= for none",
    "question": "map one, as in question=COLUMN, or give every row a constant question, "
    """as in --map 'question="Answer the question in the image."'""",
    "answer": "map one, as in answer=COLUMN, or choose another --split if this one's answers are hidden, "
    "or give --unlabelled",
}


def has_usual(field: str, names: Collection[str]) -> bool:
    return any(column in names for column in USUAL[field])


def holds_questions(names: Collection[str], named: Collection[str] = ()) -> bool:
    """Tells a table of questions from the settings and notes beside it. A recipe's `named` columns tell too."""
    telling = [*USUAL["question"][:3], *USUAL["answer"][:2], *named]
    return any(column in names for column in telling) or (
        has_usual("question", names) and has_usual("answer", names)
    )


def with_fields(reading: QuestionTable) -> tuple[QuestionTable, list[Doubt]]:
    """With a column for every field that has one. A field that is in doubt gets none."""
    recipe, names = reading.recipe, reading.names
    said = {*recipe.fields, *(name for own in recipe.questions for name in own)}
    if recipe.images.panels or not said.isdisjoint(IMAGE_FIELDS):
        said.update(IMAGE_FIELDS)
    free = set(names) - reading.columns
    fields, doubts = dict(recipe.fields), list[Doubt]()
    for field in USUAL:
        if field in said or not (columns := usual_columns(field, free)):
            continue
        if field in ("question", "answer") and (doubt := _rivals(reading, field, free)):
            doubts.append(doubt)
            continue
        fields[field] = ",".join(names[column] for column in columns)
        free.difference_update(columns)
        if field == "answer" and columns[0] in _BY_COLUMN and not recipe.keys.written_as:
            recipe = recipe.replace(keys=recipe.keys.replace(written_as=_BY_COLUMN[columns[0]]))
    free_in_order = [key for key in names if key in free]
    if "task" not in {*said, *fields} and "subject" in free and reading.table.is_nameless:
        fields["task"] = f"{{{names['subject']}}}"
    if {*said, *fields}.isdisjoint(IMAGE_FIELDS):
        pictured = [names[key] for key in free_in_order if _is_pictured(reading.table, key)]
        if len(pictured) > 1:
            doubts.append(_image_doubt(reading.table, pictured))
        elif pictured:
            fields["image"] = pictured[0]
    reading = replace(reading, recipe=recipe.replace(fields=fields))
    if not (doubts or recipe.exported or "options" in {*said, *fields}):
        doubts += _unread_options(reading, free_in_order)
    return _with_class_names(_with_shuffle(reading)), doubts


def usual_columns(field: str, free: Collection[str]) -> tuple[str, ...]:
    first = next((column for column in USUAL[field] if column in free), "")
    if not first:
        return _option_columns(free) if field == "options" else ()
    return _image_columns(first, free) if field == "image" else (first,)


def _image_columns(first: str, free: Collection[str]) -> tuple[str, ...]:
    """A question's images may be spread over numbered columns."""
    numbered = {int(match[1]): column for column in free if (match := NUMBERED_IMAGE.fullmatch(column))}
    if first in numbered.values():
        return tuple(numbered[number] for number in sorted(numbered))
    following = [numbered[number] for number in sorted(numbered)] if min(numbered, default=0) == 2 else []
    return first, *following, *(name for name in ("more_images", "more_images_file_names") if name in free)


def _option_columns(free: Collection[str]) -> tuple[str, ...]:
    labels = {match[1].zfill(9): column for column in free if (match := _OPTION_COLUMN.fullmatch(column))}
    if len(labels) > 1:
        return tuple(labels[label] for label in sorted(labels))
    count = next((n for n, letter in enumerate(ascii_lowercase) if letter not in free), len(ascii_lowercase))
    return tuple(ascii_lowercase[:count]) if count > 1 else ()


def _is_pictured(table: SourceTable, column: str) -> bool:
    """Whether its first value is an image, the path of one that the source may hold, or a list of these."""
    cell = next(iter(images_in(table.first.cells.get(column))), None)
    if isinstance(cell, dict | bytes):
        return "bytes" in cell if isinstance(cell, dict) else is_image(cell)
    if (path := tidy(cell)).lower().endswith(IMAGE_SUFFIXES) and "://" not in path:
        with suppress(InputError):
            beside = posixpath.join(posixpath.dirname(table.name), path)
            return table.source.read(beside) is not None or table.source.has_images
    return False


def _image_doubt(table: SourceTable, columns: list[str]) -> Doubt:
    choices = [
        Choice("all of them", f"{len(columns)} columns of images", f"fields.image={','.join(columns)}"),
        *(Choice(name, "its image alone", f"fields.image={name}") for name in columns),
    ]
    return Doubt(table.name, table.first.number, "which columns hold the question's images?", choices)


def _unread_options(reading: QuestionTable, free: list[str]) -> Iterator[Doubt]:
    """Columns with less usual names may hold options, if the first key could name one of their texts."""
    families: dict[str, list[str]] = {}
    for key in free:
        if member := _MAYBE_AN_OPTION.fullmatch(key):
            families.setdefault(member[1], []).append(key)
    lists = [[key] for key in free if _MAYBE_OPTIONS.search(key)]
    for columns in [*(each for each in families.values() if len(each) > 1), *lists]:
        if not (first := next(reading.questions(), None)):
            return
        cells = [first.row.cells.get(column) for column in columns]
        texts, key = texts_in(cells if len(cells) > 1 else cells[0]) or (), tidy(reading.key(first))
        names_one = key in texts or letter_in(key) or whole_number(key) in range(len(texts) + 1)
        if names_one and len(set(texts)) == len(texts) > 1:  # several people's answers would repeat
            said = ",".join(reading.names[column] for column in columns)
            choices = [
                Choice("yes", f"a choice among {quoted(' | '.join(texts))}", f"fields.options={said}"),
                Choice("no", f"an open question, whose answer is {quoted(key)}", "fields.options="),
            ]
            yield Doubt(first.file, first.number, f"are the options in {said}?", choices)
            return


def _rivals(reading: QuestionTable, field: str, free: Collection[str]) -> Doubt | None:
    """The first row in which two of the field's usual columns differ. One with its very name has no rival."""
    # A column that says how keys are written only spells the same key in another way.
    columns = [name for name in USUAL[field] if name in free and not name.startswith("answer_")]
    if len(columns) < 2 or field in columns:
        return None
    for question in reading.questions():
        texts = {
            reading.names[name]: text for name in columns if (text := tidy(question.row.cells.get(name)))
        }
        listed = texts_in(question.row.cells.get("answers")) or ()
        if (
            "answers" in columns and len(listed) > 1 and not set(listed).isdisjoint(texts.values())
        ):  # the key is one of them
            texts.pop(reading.names["answers"])
        if len(set(texts.values())) > 1:
            choices = [Choice(name, quoted(text), f"fields.{field}={name}") for name, text in texts.items()]
            return Doubt(question.file, question.number, f"which column holds the {field}?", choices)
    return None


def check_complete(reading: QuestionTable, settings: ReadSettings) -> None:
    """A table with no image column is text alone, unless images lie with it that it must mean."""
    origins, recipe = reading.origins[0], reading.recipe
    has_image = recipe.images.panels or not {*origins, *recipe.fields}.isdisjoint(IMAGE_FIELDS)
    lacks_image = not (has_image or reading.recipe.exported) and bool(
        settings.image_root or reading.table.source.has_images
    )
    lacks = {
        "image": lacks_image,
        "question": "question" not in origins,
        "answer": reading.key_field not in origins and not recipe.keys.unlabelled,
    }
    if missing := [field for field, is_missing in lacks.items() if is_missing]:
        is_sorted = "question" in missing and class_folders(reading.table.source)
        raise InputError(
            f"no column holds the {' or the '.join(missing)}; {'; '.join(_ADVICE[name] for name in missing)}. "
            f"{'If each folder of images is a class, use --recipe classes. ' if is_sorted else ''}"
            f"Its columns are: {list_columns(reading.names)}"
        )


def _with_shuffle(reading: QuestionTable) -> QuestionTable:
    """Where the key's column is also an option's, the right option would have the same place in every row."""
    options, key = (reading.origins[0].get(name, Origin()).columns for name in ("options", "answer"))
    if len(options) < 2 or not key or key[0] not in options:
        return reading
    keys = reading.recipe.keys.replace(written_as=KeyReading.TEXT)
    return replace(reading, recipe=reading.recipe.replace(shuffle=True, keys=keys))


def _with_class_names(reading: QuestionTable) -> QuestionTable:
    """Hugging Face stores a class as its number, and -1 where the class is withheld."""
    keys, classes = reading.recipe.keys, companions.class_names(reading.table)
    names = classes.get(column_key(reading.key_column))
    if names is None or keys.values or keys.written_as in (KeyReading.INDEX, KeyReading.NUMBER):
        return reading
    values: Mapping[str, str] = {str(number): name for number, name in enumerate(names)}
    keys = keys.replace(values=values, hidden=(*keys.hidden, "-1"))
    return replace(reading, recipe=reading.recipe.replace(keys=keys))
