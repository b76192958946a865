"""Turns LaTeX, Markdown and other scripts' digits into the plain text that is compared."""

import re
import unicodedata
from functools import lru_cache
from operator import itemgetter

FUNCTIONS = "(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|exp|log|ln|abs"
GREEK = {
    unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda"): chr(code)
    for code in range(0x3B1, 0x3CA)
}
_KEYBOARD = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # East Asian keyboards type these wide
    **{zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)},
    **str.maketrans(
        "\u3001\u060c\u3002\u2212\u2018\u2019\u201c\u201d\u2044\u066b\u00ba\u3000\u00a0\u2010\u2011\u2012\u2013\u00b5\u2126\u2033",
        ',,.-\'\'""/.\u00b0  ----\u03bc\u03a9"',
        "\u200b\u200e\u200f\u2060\ufeff",
    ),
}
_SYMBOLS = {
    **dict.fromkeys(["left", "right", "displaystyle", "rm", "bf", "big", "Big", "bigl", "bigr"], ""),
    **dict.fromkeys(["quad", "qquad"], " "),
    **dict.fromkeys(["circ", "degree"], "°"),
    **dict.fromkeys(["cdot", "times", "ast"], "*"),
    **dict.fromkeys(["to", "rightarrow", "Rightarrow", "longrightarrow"], "→"),
    **{"pi": "π", "div": "/", "infty": "∞", "pm": "±", "approx": "≈", "angle": "∠", "emptyset": "∅"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "lt": "<", "gt": ">"},
    **GREEK,
    **{name.title(): letter.upper() for name, letter in GREEK.items()},
}
_GROUP = r"\{([^{}]*)\}"
_ARGUMENT = rf" ?(?:{_GROUP}|([^\\{{}}\s]))"
_STYLED = re.compile(rf"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it|sf)|mbox|boxed|fbox|operatorname) ?{_GROUP}")
_FRACTION = re.compile(rf"(\d ?)?\\[dtc]?frac{_ARGUMENT}{_ARGUMENT}")
_ROOT = re.compile(rf"(?:\\sqrt(?:\[(\w+)\])?|√(?=\{{)){_ARGUMENT}")
_SCRIPT = re.compile(rf"([\^_]) ?{_GROUP}")
_ATOM = re.compile(r"-?(?:[\d.]+|[^\W\d]|°)")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_RAISED = re.compile("[⁻⁰¹²³⁴-⁹]+")
_NOTATION = re.compile(r"[\\${^]")
# Signs that letters are variables, whose case counts. "N/A", "F-16" and "3D" have none.
_VARIABLES = re.compile(
    rf"[\^√=_<>≤≥\u0391-\u03c9]|[\w)] ?[+*] ?[\w(]|\w\(|\b(?:{FUNCTIONS})\b|(?i:\b([a-z]) ?[-/] ?\1\b)"
    r"|(?i:[\d-][nq-z]\b|\b[rxyz] ?[-/])"
)
_WORD = re.compile(r"[A-Za-z]{3}|or|to|of|is|if|no|[^\W\d_A-Za-z\u0391-\u03c9]")
_WRAPPED = re.compile(r"(\*{1,3}|_{1,3}|`{1,3}|\"|')(.+?)\1")
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_DAY_SUFFIX = re.compile(
    rf"(?i)((?:{_MONTH}) \d\d?|\b\d\d?(?=\w\w (?:of )?(?:{_MONTH})))(?:st|nd|rd|th)\b(?: of)?"
)
_DAY_FIRST = re.compile(rf"(?i)^(\d\d?) ({_MONTH})\b")
_A_MONTH = re.compile(_MONTH.lower())
_IN_BRACKETS = re.compile(r"^\(([^\W_])\)$")
_GREEK_NAME = re.compile(
    rf"(?<![A-Za-z])(?:{'|'.join(f'[{name[0].upper()}{name[0]}]{name[1:]}' for name in GREEK)})(?![A-Za-z])"
)
_SIGNS = {"sqrt": "√", "**": "^", "\u00d7": "*", "·": "*", "<=": "≤", ">=": "≥", "\u2014": "-"}
_SPACED_SIGN = re.compile(r" ?([^\w\s]|π) ?")
_NEEDLESS = re.compile(r"(?<=[√^/_])\(([\d.]+|\w)\)(?!\d)|(?<=\d)[* ](?=[^\W\d]|[√(])")
_FUNCTION = re.compile(f"{FUNCTIONS}|sqrt|pi")
_FIRST = itemgetter(1)  # as a replacement, several times as fast as r"\1"
_DEPTH = 8  # of nested commands


def narrow(text: str) -> str:
    """As a Western keyboard would have typed it."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_KEYBOARD)


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    r"""One line without markup: `$\frac{1}{2}\pi$` is `1/2π`. A price keeps its dollar sign."""
    return bare(_without_latex(narrow(text)))


@lru_cache(maxsize=1024)
def text_key(text: str, *, is_formula: bool = False) -> str:
    """A plain text without what never changes its meaning: spacing, articles, and case outside a formula."""
    if text.isalpha() and not is_formula and text.lower() not in GREEK:
        return text.casefold()
    if text.isdecimal():
        return text
    text = _GREEK_NAME.sub(lambda name: GREEK[name[0].lower()], _IN_BRACKETS.sub(_FIRST, text))
    for spelling, sign in _SIGNS.items():
        text = text.replace(spelling, sign)
    if re.search(r"\d", text):
        text = _with_tidy_numbers(text)
    if has_words(text):
        text = re.sub(r"^(?:an? )(?=[^\W\d]{3})|\bthe (?=\w)|(?<=[^\W\d]{2})!+$|\.+$", "", text.casefold())
        text = re.sub(r", |,(?!\d)", " ", text.replace(" & ", " and "))
        text = re.sub(r"(?<=[^\W\d])(?: +|- ?)(?=[^\W\d])", "", text)  # "T-shirt", "ice cream"
    elif not (is_formula or _VARIABLES.search(text)):
        text = text.casefold()
    text = _SPACED_SIGN.sub(_FIRST, text) if " " in text else text
    return _NEEDLESS.sub(lambda found: found[1] or "", text)


def _with_tidy_numbers(text: str) -> str:
    """One spelling for a size, a range, a date and a time of day."""
    text = re.sub(r"(?<=[\d\"']) ?x ?(?=\d)", "*", text) if "x" in text else text
    text = re.sub(r"(?<=\d) to (?=\d)", "-", text) if " to " in text else text
    if _A_MONTH.search(lower := text.lower()):
        text = _DAY_FIRST.sub(r"\2 \1", _DAY_SUFFIX.sub(_FIRST, text))
    text = re.sub(r"^0(?=\d:\d\d(?: ?[AaPp]|$))", "", text) if text[0] == "0" else text
    return re.sub(r"(?i)(?<=\d) ?([ap])\.m\b\.?", r" \1m", text) if ".m" in lower else text


def one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u2212", "-").split())


def bare(text: str) -> str:
    """Without Markdown emphasis, quotes or a final full stop."""
    text = one_line(text)
    while True:
        shorter = text if text.endswith("..") else text.removesuffix(".").rstrip()
        if (wrapped := _WRAPPED.fullmatch(shorter)) and wrapped[1] not in wrapped[2]:
            shorter = wrapped[2].strip()
        if shorter == text:
            return text
        text = shorter


def has_words(text: str) -> bool:
    """Whether any of its letters can be neither variables nor a function's name."""
    return bool(_WORD.search(_FUNCTION.sub(" ", text)))


def _without_latex(text: str) -> str:
    if not text.isascii():
        text = _VULGAR.sub(lambda found: " " + _unfolded(found), text)
        text = text.replace("\u2103", "°C").replace("\u2109", "°F")
        text = _RAISED.sub(lambda found: "^" + _unfolded(found), text)
    if not _NOTATION.search(text):
        return text
    text = text.replace("\\$", "\0").replace("{,}", ",").replace("\\%", "%").replace("$$", "")
    text = re.sub(r"\$([^$\n]+)\$(?!\d)", _FIRST, text).replace("\0", "$")
    if not re.search(r"[\\{~°]", text):
        return text
    text = re.sub(r"(?<=\d)\\,(?=\d{3})|\\[()\[\]!]", "", text)
    text = re.sub(r"\\[,;: \\]|(?<=[{\d ])~(?=[A-Za-z\\])", " ", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda found: _SYMBOLS.get(found[1], found[0]), text)
    for _ in range(_DEPTH):
        before = text
        text = _SCRIPT.sub(lambda found: found[1] + _grouped(found[2], found), _STYLED.sub(_FIRST, text))
        text = _FRACTION.sub(_fraction, _ROOT.sub(_root, text))
        if text == before:
            break
    return re.sub(r"\\(?=[A-Za-z{}])|[\^*] ?(?=°)|\{\}(?=[\^°])", "", text)


def _unfolded(found: re.Match[str]) -> str:
    return narrow(unicodedata.normalize("NFKC", found[0]))


def _grouped(text: str, found: re.Match[str] | None = None) -> str:
    """In brackets, unless it is one symbol that cannot run into a digit after `found`."""
    text, runs_on = text.strip(), found and found.string[found.end() : found.end() + 1].isdigit()
    return text if _ATOM.fullmatch(text) and not runs_on else f"({text})"


def _fraction(found: re.Match[str]) -> str:
    above, below = _grouped(found[2] or found[3] or ""), _grouped(found[4] or found[5] or "")
    quotient = f"{above}/{below}"
    if re.match(r"[\^!\d]", found.string[found.end() : found.end() + 1]):
        quotient = f"({quotient})"
    if not found[1]:
        return (
            f"({quotient})"
            if re.search(r"[/^√A-Za-z]$", found.string[max(0, found.start() - 1) : found.start()])
            else quotient
        )
    return found[1].strip() + (" " if (above + below).isdigit() else "*") + quotient


def _root(found: re.Match[str]) -> str:
    inside = _grouped(found[2] or found[3] or "", found)
    return f"({inside}^(1/{found[1]}))" if found[1] else f"√{inside}"
