"""Turns the text of a question, option or answer into HTML, with its LaTeX as MathML.

The text is untrusted, and so is what latex2mathml makes of it. The HTML is therefore written here, from known elements
and attributes only. A formula that cannot be shown faithfully stays as it was written.
"""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element

_FONT = "fonts/latinmodern-math.woff2"
_LONGEST_FORMULA = 2000  # characters
_LONGEST_TEXT = 20_000  # Beyond this many characters, a text is shown as written.

_NOTHING_SPECIAL = re.compile(r"[^$\\<\n\r\u0590-\u08ff\ufb1d-\ufefc]*")
_SPACED = re.compile(r"[\r\n] |  |\t|^ ")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_IMAGE = re.compile(r"&lt;image[ _]?(\d{0,2})&gt;", re.IGNORECASE)
_OPENING = re.compile(r"\\\\|\\\$|\$\$?|\\[(\[]|\\begin\{([a-zA-Z]+\*?)\}")
_CLOSING = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_WORD = re.compile(
    r"(?<![\\A-Za-z])(?!(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?\b|(?:log|exp|lim|max|min|mod|gcd|det)\b)"
    r"(?:[A-Za-z][a-z]{2,}|to|or|of|in|is|at|on|vs)\b|[\u0400-\u08ff\u3000-\ud7ff]"
)
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_CHARACTER_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{1,6});")

# A macro can expand without bound, and the others would make links or restyle the page.
_REFUSED = re.compile(
    r"\\(?:def|(?:re)?new(?:command|environment)|DeclareMathOperator|href|style|class)(?![a-zA-Z])"
)
# Commands that papers use and latex2mathml does not know, or shows badly.
_SYNONYMS = {
    r"\textdollar": r"\$",
    r"\textsc": r"\text",
    r"\textdegree": "°",
    r"\degree": "°",
    r"\uparrow": r"\text{↑}",  # as an operator, it would stretch
    r"\downarrow": r"\text{↓}",
    r"\euro": "€",
    r"\overarc": r"\overparen",
    r"\wideparen": r"\overparen",
    **{rf"\{name}": rf"\operatorname{{{name}}}" for name in ("tg", "ctg", "arctg", "lcm", "sgn")},
}

_RULE = "&#x02015;"  # the line of \overline and \underline
_FUNCTION = re.compile(
    r"\\(?:(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp)(?= *[\\A-Za-z0-9])(?![a-zA-Z])"
)
_TOKENS = frozenset({"mi", "mn", "mo", "mtext"})
_OPERATORS = frozenset(
    "=<>+-,;\u2212\u00b1\u00d7\u00b7\u22c5\u00f7\u2260\u2264\u2265\u2248\u2261\u2192\u21d2\u21d4\u222a\u2229\u2208"
)
_TALL = frozenset({"mfrac", "mtable", "msqrt", "mroot", "munder", "mover", "munderover"})
_TEXT_WORD = re.compile(r".+?(?:&#x0*A0;|\s|$)", re.DOTALL)
_CHILDREN = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_GROUPS = frozenset(
    {"mrow", "msqrt", "mstyle", "mpadded", "mphantom", "mspace", "mtable", "mtr", "mtd", "menclose"}
)
_LENGTH = re.compile(r"[+-]?(?:\d(?:\.\d{1,6})?|\.\d{1,6})(?:em|ex|cm)?|\d{1,2}(?:\.\d{1,6})?(?:px|pt|mm)")
_ATTRIBUTES = {
    **dict.fromkeys(("width", "height", "depth", "lspace", "rspace", "voffset"), _LENGTH),
    **dict.fromkeys(("minsize", "maxsize", "linethickness", "mathsize"), _LENGTH),
    **dict.fromkeys(("stretchy", "fence", "accent", "accentunder"), re.compile("true|false")),
    **dict.fromkeys(("largeop", "movablelimits", "displaystyle"), re.compile("true|false")),
    **dict.fromkeys(("mathcolor", "mathbackground"), re.compile("[a-zA-Z]{3,20}|#[0-9a-fA-F]{3,6}")),
    "form": re.compile("prefix|infix|postfix"),
    "scriptlevel": re.compile("[0-2]"),
    "mathvariant": re.compile("normal"),
    "columnalign": re.compile("left|center|right"),
    "notation": re.compile("[a-z ]{1,60}"),
    "rowlines": re.compile("(?:(?:solid|dashed|none) ?){1,60}"),
    "columnlines": re.compile("(?:(?:solid|dashed|none) ?){1,60}"),
}


def typeset(text: str) -> str:
    """HTML for `text`, to be placed wherever running text may stand. `maths.css` styles it."""
    if _NOTHING_SPECIAL.fullmatch(text):
        return _spaced(escape(text), text)
    html = _spaced(_prose(text) if len(text) > _LONGEST_TEXT else _typeset(text), text)
    return f'<span class="own-direction" dir="auto">{html}</span>' if _RIGHT_TO_LEFT.search(text) else html


def _spaced(html: str, text: str) -> str:
    """Keeps indentation and runs of spaces, which may be all that tells two pieces of code apart."""
    return f'<span class="spaced">{html}</span>' if _SPACED.search(text) else html


def standalone_styles(folder: Path, texts: Iterable[str]) -> str:
    """The folder's `maths.css` for a page that must be one file. It holds the font only if `texts` have a formula."""
    styles = (folder / "maths.css").read_text("utf-8")
    if not any("<math" in typeset(text) for text in texts):
        return re.sub(r"@font-face \{.*\}", "", styles)
    return styles.replace(
        _FONT, f"data:font/woff2;base64,{b64encode((folder / _FONT).read_bytes()).decode()}"
    )


def formulas(text: str) -> list[tuple[str, bool]]:
    """Each formula in `text` as written, and whether it can be typeset."""
    return [(written, _formula(latex, block) is not None) for written, latex, block in _pieces(text) if latex]


def formula_around(text: str, place: int) -> range:
    """The characters of the formula that a cut at `place` would break. With none, it is empty and starts there."""
    start = 0
    for written, latex, _ in _pieces(text[: place + _LONGEST_FORMULA]):
        if latex and start < place < start + len(written):
            return range(start, start + len(written))
        start += len(written)
    return range(place, place)


@lru_cache(maxsize=2048)
def _typeset(text: str) -> str:
    parts = []
    for written, latex, block in _pieces(text):
        if not latex:
            parts.append(_prose(written))
        else:
            parts.append(_formula(latex, block) or f'<code class="latex" dir="ltr">{escape(written)}</code>')
    return "".join(parts)


def _formula(latex: str, block: bool) -> str | None:
    return (latex.startswith(r"\begin{tabular}") and _table(latex)) or _mathml(latex, block)


def _prose(text: str) -> str:
    html = escape(re.sub(r"\\([$%])", r"\1", text))
    html = _IMAGE.sub(_image_reference, html)
    return re.sub(r"\r\n?|\n", "<br>", html)


def _image_reference(found: re.Match[str]) -> str:
    name = f"image {found[1]}".strip()
    return f'<span class="image-reference" data-image="{int(found[1] or 1)}">{name}</span>'


# Finding the formulas


def _pieces(text: str) -> Iterator[tuple[str, str, bool]]:
    """Cuts `text` into (as written, its LaTeX or "" for prose, whether it stands on a line of its own)."""
    if _is_bare_formula(text):
        yield text, text, False
        return
    done = position = 0
    while opening := _OPENING.search(text, position):
        position = opening.end()
        closing = rf"\end{{{opening[1]}}}" if opening[1] else _CLOSING.get(opening[0])
        if closing is None or (end := _find_closing(text, closing, position)) < 0:
            continue
        inside, after = text[position:end], end + len(closing)
        if not inside.strip() or (
            closing == "$" and _are_prices(inside, text[: opening.start()], text[after:])
        ):
            continue
        written = text[opening.start() : after]
        yield text[done : opening.start()], "", False
        yield written, written if opening[1] else inside, closing not in ("$", r"\)")
        done = position = after
    yield text[done:], "", False


def _find_closing(text: str, closing: str, start: int) -> int:
    stop = start + _LONGEST_FORMULA
    end = text.find(closing, start, stop)
    while end > 0 and closing[0] == "$" and text[end - 1] == "\\" and text[end - 2] != "\\":
        end = text.find(closing, end + 1, stop)
    return end


def _is_bare_formula(text: str) -> bool:
    r"""Answers and options often come without dollar signs, as in `\frac{1}{2}`."""
    if not _COMMAND.search(text) or "<image" in text or _OPENING.search(text):
        return False
    return not _WORD.search(re.sub(r"\{[^{}]*\}", "", text)) and _mathml(text, False) is not None


def _are_prices(inside: str, before: str, after: str) -> bool:
    """Whether two dollar signs with `inside` between them are money, and not the ends of a formula."""
    starts_as_price = bool(re.match(r"\s*[-(]?\.?\d", inside))
    if starts_as_price and re.match(r"\.?\d" if inside[-1] in " (-" else r"\d", after):
        return True  # $5 to $10
    if re.search(r"\\[a-zA-Z]|[\^{]", inside):
        return False
    if before[-1:].isdigit() and (inside[-1].isdigit() or inside[0].isspace()):
        return True  # 5$, 10$
    if inside[0] in ")/" or after[:1].isdigit() or "\n" in inside.strip() or "__" in inside:
        return True  # Cost ($), price ($)
    if starts_as_price and inside[-1].isspace() and not inside[0].isspace():
        return True  # $5, $x$
    word = _WORD.search(inside)
    return word is not None and (" " in inside.strip() or not word[0].isascii())  # $abc$ is a formula.


def _table(latex: str) -> str:
    """A `tabular`, whose cells are text. It is made of spans, as a paragraph may not hold a <table>."""
    found = re.fullmatch(r"\\begin\{tabular\}\s*\{[lcr| ]*\}(.*)\\end\{tabular\}", latex, re.DOTALL)
    if not found or re.search(r"\\(?:begin|multi)", found[1]):
        return ""
    rows = []
    for row in re.sub(r"\\(?:hline|toprule|midrule|bottomrule)", "", found[1]).split("\\\\"):
        if row.strip():
            cells = (_typeset(cell.strip().replace(r"\&", "&")) for cell in re.split(r"(?<!\\)&", row))
            rows.append("".join(f'<span role="cell">{cell}</span>' for cell in cells))
    body = "".join(f'<span role="row">{row}</span>' for row in rows)
    return f'<span class="tabular" role="table">{body}</span>'


# Writing MathML


@lru_cache(maxsize=4096)
def _mathml(latex: str, block: bool) -> str | None:
    from latex2mathml.converter import convert_to_element  # noqa: PLC0415 - slow, and most processes never need it

    braces = re.sub(r"\\.", "", latex)
    if len(latex) > _LONGEST_FORMULA or _REFUSED.search(latex) or braces.count("{") != braces.count("}"):
        return None
    latex = _COMMAND.sub(lambda command: _SYNONYMS.get(command[0], command[0]), latex)
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # LaTeX would drop the rest of the line as a comment.
    latex = _FUNCTION.sub(r"\g<0>\\,", re.sub(r"\\not *=", r"\\neq ", latex))
    latex = re.sub(r"\{(?:aligned|align|eqnarray\*?)\}", "{align*}", latex)
    latex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", latex)
    try:
        root = convert_to_element(latex, display="block" if block else "inline")
        parts = ["".join(map(_element, part)) for part in _unbreakable_parts(list(_in_a_row(root)))]
    except (
        Exception
    ):  # On broken input, latex2mathml raises a dozen classes of its own and several built-in ones.
        return None
    if len(parts) == 1:
        return f"""<math{' display="block"' * block}><mrow>{parts[0]}</mrow></math>"""
    start = '<math displaystyle="true">' if block else "<math>"
    inside = "<wbr>".join(f"{start}<mrow>{part}</mrow></math>" for part in parts)
    return f'<span class="formula{" block" * block}">{inside}</span>'


def _in_a_row(group: Element) -> Iterator[Element]:
    """What stands side by side in a formula. Groups are opened, unless their brackets must stretch."""
    for each in group:
        fences = [
            child
            for child in each
            if child.tag == "mo" and child.get("stretchy") != "false" and child.get("fence")
        ]
        if each.tag == "mrow" and not (fences and any(inner.tag in _TALL for inner in each.iter())):
            for fence in fences:
                fence.set("stretchy", "false")
            yield from _in_a_row(each)
        elif each.tag == "mtext" and not len(each):
            for word in _TEXT_WORD.findall(each.text or ""):
                token = Element("mtext", each.attrib)
                token.text = word
                yield token
        else:
            yield each


def _unbreakable_parts(row: list[Element]) -> list[list[Element]]:
    """Browsers never break a formula, so it is cut where a line may end: after an operator, a comma or a word."""
    parts: list[list[Element]] = [[]]
    for before, each, after in zip([None, *row], row, [*row[1:], None], strict=False):
        parts[-1].append(each)
        if before is None or after is None:
            continue
        text = _token_text(each) if each.tag in _TOKENS else ""
        follows_a_value = before.tag != "mo" or _token_text(before) in ")]}|!"
        in_a_number = text == "," and after.tag == "mn" and len(after.text or "") == 3
        if each.tag == "mo" and text in _OPERATORS and follows_a_value and not in_a_number:
            each.set("form", "infix")  # It keeps its spacing at the end of a part.
            if after.tag == "mo" and _token_text(after) in _OPERATORS:
                after.set("form", "prefix")
            parts.append([])
        elif each.tag == after.tag == "mtext" and text[-1:].isspace():
            parts.append([])
    return parts


def _element(element: Element) -> str:
    """Raises ValueError for whatever a browser would not show as it was meant."""
    tag = element.tag
    if tag in ("mover", "munder") and len(element) == 2 and element[1].text == _RULE:
        # Fonts cannot stretch this line, and a bar over too few digits would be another number.
        return f'<mrow class="{tag[1:]}line">{_element(element[0])}</mrow>'
    if tag in _TOKENS and not len(element):
        inside = escape(_token_text(element))
    elif tag in _TOKENS or tag in _GROUPS or len(element) == _CHILDREN.get(tag):
        tag = "mrow" if tag in _TOKENS else tag
        inside = "".join(map(_element, element))
    else:
        raise ValueError(f"<{tag}> is unknown or incomplete")
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _ATTRIBUTES[name].fullmatch(value)
    )
    return f"<{tag}{attributes}>{inside}</{tag}>"


def _token_text(token: Element) -> str:
    text = re.sub(r"\\([$%&#_])", r"\1", token.text or "")
    if _COMMAND.search(text):
        raise ValueError(f"{text} is an unknown command")
    text = _CHARACTER_REFERENCE.sub(lambda found: chr(int(found[1], 16)), text)
    text.encode()  # Refuses half of a surrogate pair, which could not be sent.
    variant = token.get("mathvariant", "normal")
    return text if variant == "normal" else "".join(_styled(character, variant) for character in text)


def _styled(character: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, so a bold or script letter must be the Unicode character of that style."""
    name = re.sub(r"^(?:LATIN|GREEK) | LETTER", "", unicodedata.name(character, ""))
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    for styled in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        try:
            return unicodedata.lookup(styled)
        except KeyError:
            continue
    return character
