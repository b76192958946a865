"""Turns LaTeX, Markdown and other scripts' digits into the plain text that is compared."""

import re
import unicodedata

from pixelproof.answers.parsing import _bare

_KEYBOARD = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # East Asian keyboards type these wide
    **{zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)},
    **str.maketrans(
        "\u3001\u060c\u3002\u2212\u2018\u2019\u201c\u201d\u2044\u066b\u00ba\u3000\u00a0",
        ",,.-''\"\"/.\u00b0  ",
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
    **{"alpha": "\u03b1", "beta": "β", "gamma": "\u03b3", "theta": "θ", "mu": "μ", "Omega": "Ω"},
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
_DEPTH = 8  # of nested commands


def narrow(text: str) -> str:
    """As a Western keyboard would have typed it."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_KEYBOARD)


def plain(text: str) -> str:
    r"""One line without markup: `$\frac{1}{2}\pi$` is `1/2π`. A price keeps its dollar sign."""
    return _bare(without_latex(narrow(text)))


def without_latex(text: str) -> str:
    if not text.isascii():
        text = _VULGAR.sub(lambda found: " " + _unfolded(found), text)
        text = _RAISED.sub(lambda found: "^" + _unfolded(found), text)
    if not _NOTATION.search(text):
        return text
    text = text.replace("\\$", "\0").replace("{,}", ",").replace("\\%", "%").replace("$$", "")
    text = re.sub(r"\$([^$\n]+)\$(?!\d)", r"\1", text).replace("\0", "$")
    text = re.sub(r"(?<=\d)\\,(?=\d{3})|\\[()\[\]!]", "", text)
    text = re.sub(r"\\[,;: \\]|(?<=[{\d ])~(?=[A-Za-z\\])", " ", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda found: _SYMBOLS.get(found[1], found[0]), text)
    for _ in range(_DEPTH):
        before = text
        text = _SCRIPT.sub(lambda found: found[1] + _grouped(found[2]), _STYLED.sub(r"\1", text))
        text = _FRACTION.sub(_fraction, _ROOT.sub(_root, text))
        if text == before:
            break
    return re.sub(r"\\(?=[A-Za-z{}])|\^ ?(?=°)|\{\}(?=[\^°])", "", text)


def _unfolded(found: re.Match[str]) -> str:
    return narrow(unicodedata.normalize("NFKC", found[0]))


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"


def _fraction(found: re.Match[str]) -> str:
    above, below = _grouped(found[2] or found[3] or ""), _grouped(found[4] or found[5] or "")
    quotient = f"{above}/{below}"
    if found.string.startswith("^", found.end()):
        quotient = f"({quotient})"
    if not found[1]:
        return f"({quotient})" if found.string.endswith(("/", "^"), 0, found.start()) else quotient
    return found[1].strip() + (" " if (above + below).isdigit() else "*") + quotient


def _root(found: re.Match[str]) -> str:
    inside = _grouped(found[2] or found[3] or "")
    return f"({inside}^(1/{found[1]}))" if found[1] else f"√{inside}"
