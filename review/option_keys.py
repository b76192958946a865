"""Gives each option of a question the key that a person would expect to press for it."""

import re
from functools import lru_cache
from string import ascii_lowercase

_DIGITS = "123456789"
_DECORATION = re.compile(r"\\(?:text|math)[a-z]*|[\s$(){}\[\]]|[.:]$")
_NUMBER = re.compile(r"\W{0,2}\d|\\[dt]?frac|\\sqrt|<image")


@lru_cache(maxsize=1024)
def option_keys(options: tuple[str, ...]) -> tuple[str, ...]:
    """One key for each option, or "" once the keys have run out.

    An option that is one letter or digit answers to itself. The others are counted 1, 2, 3. They are lettered
    instead where there are more than nine, or where some are numbers: 3 must not lock "4", "30" or "<image 4>".
    """
    bare = [_DECORATION.sub("", option).lower() for option in options]
    long_numbers = any(len(each) > 1 and _NUMBER.match(each) for each in bare)
    eligible = ascii_lowercase if long_numbers else f"{ascii_lowercase}0{_DIGITS}"
    own = [each if len(each) == 1 and each in eligible and bare.count(each) == 1 else "" for each in bare]
    lettered = own.count("") > len(_DIGITS) or any(_NUMBER.match(each) for each in bare)
    pool = ascii_lowercase if lettered else _DIGITS
    spare = (key for key in pool if key not in bare)
    return tuple(key or next(spare, "") for key in own)
