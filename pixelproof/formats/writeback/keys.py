"""Writes a key as its source would: a letter, a position, 0 or 1, a list, or texts with markers between them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from pixelproof import answers
from pixelproof.formats.editing.edits import InexpressibleError
from pixelproof.formats.reading.choices import Options, tidy
from pixelproof.formats.reading.columns import cell_of
from pixelproof.formats.reading.details import texts_in
from pixelproof.formats.reading.keys import BETWEEN_PARTS, is_quoted_list, key_parts, option_named
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.reading.questions import Home, Question, QuestionTable
from pixelproof.formats.recipes import KeyReading, Keys
from pixelproof.formats.tables import as_text, column_key
from pixelproof.formats.tables.rows import Number

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_LAST_LETTER = re.compile(r"[A-Za-z](?=[.):]?$)")
_TRUTHS = (("no", "yes"), ("false", "true"))


class WrittenKey(NamedTuple):
    home: Home  # which may lie in a table that is joined to the question's own
    cell: object  # of the old cell's type where it can be: text, a Number, a bool or a list


def write_key(table: QuestionTable, question: Question, answer: str, also: Sequence[str] = ()) -> WrittenKey:
    """The cell that makes this question read back with this answer, and with `also` as further accepted ones.

    The answers are as an instance stores them: for a choice, the option's text.
    """
    keys, old = table.recipe.keys, question.cell(table.key_field)
    home = _home(table, question)
    options, _ = table.options(question, table.key(question))
    options = replace(options, by_place=not keys.own_letters)
    accepted = list(dict.fromkeys([answer, *also]))
    lists_accepted = table.key_field == "accepted_answers" or (keys.lists == "accepted" and not options.texts)
    if options.texts:
        reading = _reading(table.key(question), options, keys)
        is_one = isinstance(old, str) and len(key_parts(old, options)) == 1
        model = tidy(old) if is_one else next(iter(key_parts(old, options)), "")
        spelt = [
            [_coded(_spelt(option, options, reading, model), keys) for option in _chosen(each, options)]
            for each in accepted
        ]
        written = [parts[0] if len(parts) == 1 else _several(parts, old, reading) for parts in spelt]
    else:
        written = [_open(each, "" if lists_accepted else old, keys) for each in accepted]
    is_list = isinstance(old, list) or is_quoted_list(old)
    if lists_accepted:
        if holds_votes(old):
            raise InexpressibleError("its key is a list of the answers that people gave")
        if is_list or len(written) > 1:
            return WrittenKey(home, list_like(old, [as_text(each) for each in written]))
    if len(written) == 1:
        return WrittenKey(home, typed_like(old, written[0]))
    if not keys.any_of or (keys.all_of and any(keys.all_of in as_text(each) for each in written)):
        raise InexpressibleError("its key holds only one accepted answer")
    return WrittenKey(home, keys.any_of.join(map(as_text, written)))


def holds_votes(cell: object) -> bool:
    """Whether a list of accepted answers is a record of what people said, which no ruling can change."""
    listed = texts_in(cell) or ()
    return len(set(listed)) < len(listed) or (
        isinstance(cell, list) and any(isinstance(e, dict) for e in cell)
    )


def spell_key(keys: Keys, options: Sequence[str], answer: str, like: str = "") -> str:
    """The key as text, where the source's row is not at hand. `like` is any key of the source, such as `(B)`."""
    if not options:
        return as_text(_open(answer, "", keys))
    known = Options(tuple(filter(None, options)), places=tuple(options), by_place=not keys.own_letters)
    reading = keys.written_as or KeyReading.TEXT
    parts = [_coded(_spelt(option, known, reading, like), keys) for option in _chosen(answer, known)]
    return parts[0] if len(parts) == 1 else as_text(_several(parts, "", reading))


def in_words_of(key: str, answer: str) -> str:
    """A yes or a no to an open question, in the words and the letter case of its old key: "No" for "Yes"."""
    own, other = (next((pair for pair in _TRUTHS if each.lower() in pair), None) for each in (key, answer))
    if not (own and other):
        return answer
    word = own[other.index(answer.lower())]
    return word.upper() if key.isupper() else word.title() if key.istitle() else word


def _home(table: QuestionTable, question: Question) -> Home:
    origins = question.origins
    if len(columns := origins[table.key_field].columns) != 1:
        raise InexpressibleError("its key is made from a template, and lies in no one cell")
    if "options" in origins and any(columns[0].startswith(f"{each}.") for each in origins["options"].columns):
        raise InexpressibleError("its key is a place among the options, and has no cell of its own")
    return home_of(table, question, columns[0])


def home_of(table: QuestionTable, question: Question, column: str) -> Home:
    """`column` is one of an origin's, which may be a path into a nested one."""
    row = question.row
    first, *steps = [column] if column in table.names else column.split(".")
    home = question.homes.get(first) or Home(question.file, question.number, (table.names[first],))
    path = list(home.path)
    if (each := table.recipe.each) and first not in row.cells:  # a cell that is yet to be made
        path[:0] = [table.names[column_key(each)], question.part]
    for depth, step in enumerate(steps):
        outer = cell_of(row, ".".join([first, *steps[:depth]]))
        if isinstance(outer, list) and not step.isdecimal():
            raise InexpressibleError("it is spread over a list of objects")
        typed = {column_key(name): name for name in outer} if isinstance(outer, dict) else {}
        path.append(int(step) if isinstance(outer, list) else typed.get(step, step))
    return home._replace(path=tuple(path))


def _reading(key: object, options: Options, keys: Keys) -> KeyReading:
    """The recipe's, unless this row's key is one of the few that are written in another way."""
    usual = keys.written_as or KeyReading.TEXT
    ways = [usual, KeyReading.TEXT, KeyReading.LETTER] if keys.mixed else []
    return next((way for way in ways if option_named(tidy(key), options, way)), usual)


def _chosen(answer: str, options: Options) -> list[str]:
    try:
        chosen = answers.chosen_options(answer, options.texts)
    except (ValueError, TypeError):
        chosen = []
    if not chosen or not all(option in options.texts for option in chosen):
        raise InexpressibleError(f"{quoted(answer)} is not among its options")
    return chosen


def _spelt(option: str, options: Options, reading: KeyReading, model: str) -> str:
    """`model` is a key of the source, whose brackets and letter case a letter keeps."""
    if reading is KeyReading.TEXT:
        return option
    if reading is not KeyReading.LETTER:
        return str((options.places or options.texts).index(option) + (reading is KeyReading.NUMBER))
    if not (letter := next((each for each in ascii_uppercase if options.lettered(each) == option), "")):
        raise InexpressibleError(f"no letter names the option {quoted(option)}")
    if not (old := _LAST_LETTER.search(model)) or model[: old.start()][-1:].isalpha():
        return letter
    return model[: old.start()] + (letter.lower() if old[0].islower() else letter) + model[old.end() :]


def _several(parts: list[str], old: object, reading: KeyReading) -> object:
    if isinstance(old, list) or parse_list(tidy(old)) or reading is not KeyReading.LETTER:
        return list_like(old, parts)
    if re.fullmatch(r"[A-Z]{2,}", tidy(old)):
        return "".join(parts)
    between = re.search(r"\s*[,;]\s*", tidy(old))
    return (between[0] if between else ",").join(parts)


def _open(answer: str, old: object, keys: Keys) -> object:
    if keys.all_of and BETWEEN_PARTS in answer:
        return answer.replace(BETWEEN_PARTS, keys.all_of)
    if keys.commas == "decimal" and _NUMBER.fullmatch(answer):
        return answer.replace(".", ",")
    is_written_list = keys.lists in ("sequence", "set") and tidy(old).startswith("[")
    if (isinstance(old, list) and keys.lists != "text") or is_written_list:
        return list_like(old, [] if answer == answers.EMPTY else [each.strip() for each in answer.split(",")])
    if isinstance(old, list) and keys.lists == "text":
        return parse_list(answer) or answer
    return _coded(answer, keys)


def _coded(text: str, keys: Keys) -> str:
    codes = [code for code, meaning in keys.values.items() if meaning.casefold() == text.casefold()]
    if not codes and text in keys.values:
        raise InexpressibleError(f"{quoted(text)} stands for {quoted(keys.values[text])} there")
    return codes[0] if codes else text


def list_like(old: object, texts: list[str]) -> object:
    if isinstance(old, list):
        return [typed_like(old[0] if old else "", text) for text in texts]
    if tidy(old).startswith("[") and not is_quoted_list(old):
        return f"[{', '.join(texts)}]"
    return as_text(texts) if tidy(old).startswith('["') else repr(texts)


def typed_like(old: object, new: object) -> object:
    if not isinstance(new, str):
        return new
    if isinstance(old, list):
        return list_like(old, [new])
    if isinstance(old, bool) and new.lower() in ("true", "false"):
        return new.lower() == "true"
    return Number(new) if isinstance(old, Number) and _NUMBER.fullmatch(new) else str(new)
