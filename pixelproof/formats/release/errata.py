"""A dataset's known faults, as a table and as one page that needs no other file."""

import base64
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from html import escape
from itertools import chain

from PIL import Image

from pixelproof import paths
from pixelproof.formats.writing.rows import to_json
from pixelproof.markup import counted
from pixelproof.typesetting import standalone_styles, typeset

TABLE, PAGE = "errata.csv", "errata.html"
MOST_ON_PAGE = 1000
MOST_OF_A_WORLD = 12  # a ruling on a whole world says the same of each instance
_SIDE = 800
_HEADINGS = {
    "corrected": "Corrected",
    "valid": "More answers accepted",
    "rewritten": "Rewritten",
    "invalid": "Left out",
}


@dataclass(frozen=True)
class Erratum:
    """The fields up to `source` are those that `errata import` reads."""

    id: str
    ruling: str  # corrected, valid (with further answers), rewritten or invalid
    answer: str = ""
    accepted: tuple[str, ...] = ()  # right besides the answer
    question: str = ""
    options: tuple[str, ...] | None = None
    category: str = ""
    reason: str = ""
    source: str = ""
    ruled_on: str = "instance"  # or copy, scene or world
    task: str = ""
    new_id: str = ""  # of the rewrite
    original_question: str = ""
    original_options: tuple[str, ...] = ()
    original_answer: str = ""
    image_sha256: tuple[str, ...] = ()

    @property
    def category_in_words(self) -> str:
        return self.category.replace("_", " ")


def table(errata: Iterable[Erratum]) -> Iterator[Sequence[object]]:
    names = [each.name for each in fields(Erratum)]
    yield names
    for erratum in errata:
        cells = {name: getattr(erratum, name) for name in names}
        # No options at all is a rewrite of its own, so that empty list is written out.
        lists = {
            name: to_json(cell) if cell or name == "options" else ""
            for name, cell in cells.items()
            if isinstance(cell, tuple)
        }
        yield list((cells | lists).values())


def page(errata: Sequence[Erratum], *, title: str, image: Callable[[str], bytes]) -> Iterator[str]:
    kinds = Counter(each.ruling for each in errata)
    counts = "; ".join(
        f"{heading.lower()}: {kinds[kind]:,}" for kind, heading in _HEADINGS.items() if kinds[kind]
    )
    shown = on_page(errata)
    folder = paths.STATIC / "pixelproof"
    texts = (
        (each.original_question, *each.original_options, each.original_answer, each.question or "")
        for each in shown
    )
    styles = (folder / "errata.css").read_text("utf-8") + standalone_styles(
        folder, chain.from_iterable(texts)
    )
    yield (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Errata of {escape(title)}</title><style>{styles}</style></head>\n"
        f"<body><main><h1>Errata of {escape(title)}</h1>"
    )
    yield (
        f"<p>{counted(len(errata), 'question')} changed ({counts}).</p>"
        if errata
        else "<p>No fault has been ruled on.</p>"
    )
    yield "<p>These are the faults that were found. A question that is not listed may never have been checked.</p>"
    if rest := len(errata) - len(shown):
        yield f"<p>{TABLE} lists {rest:,} more than this page shows.</p>"
    for each in shown:
        yield _entry(each, image)
    yield "</main></body></html>\n"


def on_page(errata: Iterable[Erratum]) -> list[Erratum]:
    """Single faults first."""
    of_worlds: Counter[str] = Counter()
    chosen = []
    for each in sorted(errata, key=lambda each: each.ruled_on == "world"):
        of_worlds[each.task] += each.ruled_on == "world"
        if of_worlds[each.task] <= MOST_OF_A_WORLD:
            chosen.append(each)
    return chosen[:MOST_ON_PAGE]


def _entry(each: Erratum, image: Callable[[str], bytes]) -> str:
    pictures = "".join(
        f'<img src="{_data_url(image(sha256))}" alt="Image {number} of this question">'
        for number, sha256 in enumerate(each.image_sha256, 1)
    )
    right = [each.answer or each.original_answer, *each.accepted]
    if each.ruling == "invalid":
        after = "<p>Left out.</p>"
    elif each.ruling == "rewritten":
        options = each.original_options if each.options is None else each.options
        after = _asked(each.question or each.original_question, options) + _answers(right)
        after += f"<p><small>Its id is now {escape(each.new_id)}.</small></p>"
    else:
        after = _answers(right)
    asked, before = _asked(each.original_question, each.original_options), _answers([each.original_answer])
    if each.ruling == "rewritten":
        asked, before = "", asked + before
    facts = {
        "Category": each.category_in_words,
        "Reason": each.reason,
        "Source": each.source,
        "Follows from": {
            "copy": "a ruling on a copy of it",
            "scene": "a ruling on another question of its scene",
            "world": "a ruling on its whole world or task",
        }.get(each.ruled_on),
    }
    listed = "".join(f"<dt>{name}</dt><dd>{typeset(text)}</dd>" for name, text in facts.items() if text)
    return (
        f"<article><h2>{_HEADINGS[each.ruling]}: {escape(each.id)} <small>{escape(each.task)}</small></h2>"
        f'<div class="images">{pictures}</div>{asked}<div class="change"><div><h3>Before</h3>{before}</div>'
        f"<div><h3>After</h3>{after}</div></div><dl>{listed}</dl></article>\n"
    )


def _asked(question: str, options: Sequence[str]) -> str:
    listed = "".join(f"<li>{typeset(option)}</li>" for option in options)
    return f'<p class="text" dir="auto">{typeset(question)}</p>' + (
        f'<ol type="A">{listed}</ol>' if options else ""
    )


def _answers(answers: Sequence[str]) -> str:
    return (
        f'<p class="text">Answer: {" or ".join(f"<strong>{typeset(each)}</strong>" for each in answers)}</p>'
    )


def _data_url(data: bytes) -> str:
    """A small copy, so that a page of hundreds of faults still opens."""
    picture = Image.open(io.BytesIO(data)).convert("RGB")
    picture.thumbnail((_SIDE, _SIDE))
    picture.save(small := io.BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(small.getvalue()).decode()}"
