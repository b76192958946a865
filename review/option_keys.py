"""The key that chooses each of a question's options."""

import re
from functools import lru_cache

# These keys are the options' in every study, and review.js keeps the page's tools off them.
_DIGITS, _LETTERS = "123456789", "abcdefghijklmnopqr"
MOST_KEYS = len(_LETTERS)
_DECORATION = re.compile(r"\\(?:text|math)[a-z]*|[\s$(){}\[\]]|[.:]$")
_NUMBER = re.compile(r"\W{0,2}\d|\\[dt]?frac|\\sqrt|<image")


@lru_cache(maxsize=1024)
def option_keys(options: tuple[str, ...]) -> tuple[str, ...]:
    """One key for each option, or "" once the keys have run out.

    An option that is a digit or a letter up to R answers to itself. The others are counted 1, 2, 3. They are lettered
    instead where there are more than nine, or where some are numbers: 3 must not lock "4", "30" or "<image 4>".
    """
    bare = [_bare(option) for option in options]
    long_numbers = any(len(each) > 1 and _NUMBER.match(each) for each in bare)
    eligible = _LETTERS if long_numbers else f"{_LETTERS}0{_DIGITS}"
    own = [each if len(each) == 1 and each in eligible and bare.count(each) == 1 else "" for each in bare]
    lettered = own.count("") > len(_DIGITS) or any(_NUMBER.match(each) for each in bare)
    pool = _LETTERS if lettered else _DIGITS
    spare = (key for key in pool if key not in bare)
    return tuple(key or next(spare, "") for key in own)


def option_digits(options: tuple[str, ...]) -> tuple[str, ...]:
    """For a page whose letters are taken: a digit or "" for each. Options are counted only where none is a number."""
    if any(_NUMBER.match(_bare(option)) for option in options):
        return tuple(key if key.isdecimal() else "" for key in option_keys(options))
    return tuple(_DIGITS[at : at + 1] for at in range(len(options)))


def _bare(option: str) -> str:
    return _DECORATION.sub("", option).lower()
