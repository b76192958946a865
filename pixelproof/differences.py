"""Shows what a rewrite changed, word by word."""

import re
from difflib import SequenceMatcher

from pixelproof.typesetting import formulas, typeset


def marked(before: str, after: str) -> str:
    """HTML for `after`, with what went in <del> and what came in <ins>. A formula changes as a whole."""
    old, new = _words(before), _words(after)
    html = ""
    for change, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        went, came = "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
        if change == "equal":
            html += typeset(came)
        else:
            html += f"<del>{typeset(went)}</del>" * bool(went) + f"<ins>{typeset(came)}</ins>" * bool(came)
    return html


def _words(text: str) -> list[str]:
    whole = sorted({written for written, _ in formulas(text)}, key=len, reverse=True)
    return re.findall("|".join([*map(re.escape, whole), r"<image ?\d+>|\d+(?:[.,]\d+)*|\w+|\s+|."]), text)
