"""The frame of an HTML page that needs no other file, such as the errata or a world's preview."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from pixelproof import paths
from pixelproof.typesetting import standalone_styles, typeset


def page(title: str, parts: Iterable[str], *, texts: Iterable[str]) -> Iterator[str]:
    """`parts` are HTML. The font for mathematics goes in only if one of `texts` has a formula."""
    folder = paths.STATIC / "pixelproof"
    styles = "".join((folder / name).read_text("utf-8") for name in ("theme.css", "standalone.css"))
    yield (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{styles}{standalone_styles(folder, texts)}</style></head>\n"
        f"<body><main><h1>{escape(title)}</h1>"
    )
    yield from parts
    yield "</main></body></html>\n"


def image(data: bytes, media_type: str, alt: str) -> str:
    return f'<img src="data:{media_type};base64,{base64.b64encode(data).decode()}" alt="{escape(alt)}">'


def asked(question: str, options: Sequence[str]) -> str:
    listed = "".join(f"<li>{typeset(option)}</li>" for option in options)
    return f'<p class="text" dir="auto">{typeset(question)}</p>' + (
        f'<ol type="A">{listed}</ol>' if options else ""
    )


def answers(right: Sequence[str]) -> str:
    return f'<p class="text">Answer: {" or ".join(f"<strong>{typeset(each)}</strong>" for each in right)}</p>'
