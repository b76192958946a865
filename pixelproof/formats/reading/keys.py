"""What a key's cell says, given how its recipe says that keys are written."""

import re
from itertools import islice, product

from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import Options, letter_in, not_among, read_answer, tidy, whole_number
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.reading.problems import quoted
from pixelproof.formats.recipes import KeyReading, Keys

BETWEEN_PARTS = "; "  # of an answer whose parts are all needed
COMMA_NUMBER = re.compile(r"-?[0-9]+(?:,[0-9]+)?")
_PAIR = r"-?[0-9]+(?:\.[0-9]+)?, ?-?[0-9]+(?:\.[0-9]+)?"
_COORDINATES = re.compile(rf"\(?{_PAIR}(?:, ?{_PAIR})?\)?")
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+\.[0-9]+")
_BETWEEN = re.compile(r"\s*[,;&/+]\s*(?:and )?|\s+and\s+|\s+")
NO_OPTION = ("-1", "-1.0", "hidden")  # in place of an option, these can only mean that it is withheld
_MOST_WAYS = 100  # of combining the parts of one key


def option_named(key: str, options: Options, reading: KeyReading) -> str | None:
    if reading is KeyReading.TEXT:
        return options.spelt(key)
    if reading is KeyReading.LETTER:
        return options.lettered(key)
    number = whole_number(key)
    return None if number is None else options.at(number - (reading is KeyReading.NUMBER))


def has_shape(text: str, reading: KeyReading) -> bool:
    """Whether the text looks like this reading's keys. Texts have no shape."""
    if reading is KeyReading.LETTER:
        return bool(letter_in(text))
    return reading is not KeyReading.TEXT and whole_number(text) is not None


def is_hidden(key: object, options: Options, keys: Keys) -> bool:
    if not isinstance(key, str) and key != -1:
        return False
    text = str(key).strip()
    marks = NO_OPTION if options.texts else ()
    is_mark = text == "?" or text in keys.hidden or text.lower() in (*keys.hidden, *marks)
    return is_mark and not options.spelt(text)


def is_quoted_list(key: object) -> bool:
    """Whether the cell is a list of texts that a program wrote out, such as ['3/4', '0.75']."""
    return isinstance(key, str) and key.startswith(("['", '["')) and bool(parse_list(key))


def is_coordinates(key: str) -> bool:
    """Two or four numbers, as a point or a box has, that cannot be one number."""
    return bool(_COORDINATES.fullmatch(key)) and not (
        COMMA_NUMBER.fullmatch(key) or _THOUSANDS.fullmatch(key)
    )


def marked_answers(key: str, keys: Keys) -> list[str]:
    """The accepted answers of a key with markers. Each holds all the parts that are needed."""
    parts = key.split(keys.all_of) if keys.all_of else [key]
    ways = [[way.strip() for way in (part.split(keys.any_of) if keys.any_of else [part])] for part in parts]
    answers = (BETWEEN_PARTS.join(filter(None, each)) for each in islice(product(*ways), _MOST_WAYS))
    return list(filter(None, answers))


def key_parts(cell: object, options: Options) -> list[str]:
    """One part for each option that the key names: two for `A,C`, for `AC` and for a list of two."""
    if isinstance(cell, list):
        return [tidy(each) for each in cell]
    key = tidy(cell)
    if len(key) < 2 or options.spelt(key):
        return [key]
    if listed := parse_list(key):
        return [tidy(each) for each in listed]
    # Letters out of order are a word or an ordering, not a choice of several.
    letters = list(key) if key.isupper() and key.isalpha() else _BETWEEN.split(key)
    places = [letter_in(each) for each in letters]
    return letters if all(places) and places == sorted(set(places)) else [key]


def read_key(cell: object, options: Options, reading: KeyReading, *, strict: bool) -> tuple[list[str], str]:
    """The options that the key names, and a warning if it took another reading than its column's.

    With `strict`, or where the key has the reading's shape, no other reading is tried.
    """
    if isinstance(cell, dict):
        return [read_answer(cell, options)], ""
    named, warning, parts = [], "", key_parts(cell, options) or [""]
    if len(parts) > 1 and _is_a_word(tidy(cell), options, reading):
        parts = [tidy(cell)]
    for part in parts:
        if not (option := option_named(part, options, reading)):
            if strict or has_shape(part, reading):
                raise InputError(_misfit(part, options, reading))
            option = read_answer(part, options)
            warning = f"the file's answers are {reading}, but {quoted(part)} is not; read as {quoted(option)}"
        named.append(option)
    return list(dict.fromkeys(named)), warning


def _is_a_word(key: str, options: Options, reading: KeyReading) -> bool:
    """Among texts such as AB and BC, the key AC is a faulty text, and not the first and third options."""
    if not key.isalpha() or all(option_named(letter, options, reading) for letter in key):
        return False
    has_capitals = any(len(text) > 1 and text.isalpha() and text.isupper() for text in options.texts)
    return has_capitals or not all(map(options.lettered, key))


def _misfit(key: str, options: Options, reading: KeyReading) -> str:
    message = not_among(key, options) + (
        "" if reading is KeyReading.TEXT else f", where answers are {reading}"
    )
    if reading is KeyReading.INDEX and option_named(key, options, KeyReading.NUMBER):
        return f"{message}; if they count from 1, map their column to {KeyReading.NUMBER.field}"
    return message
