"""A dataset's known faults, as a table and as one page that needs no other file."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from html import escape
from itertools import chain

from PIL import Image

from pixelproof.differences import marked
from pixelproof.formats import standalone
from pixelproof.formats.writing.rows import to_json
from pixelproof.markup import counted
from pixelproof.typesetting import typeset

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
    fingerprint: str = ""  # of the original's content, by which it is found in another copy
    new_fingerprint: str = ""  # of the rewrite
    rewrite_of: str = ""  # the id of the question that this one replaces, whose erratum says the same
    source_key: str = ""  # the right answer as the source writes its keys, such as a letter
    original_source_key: str = ""

    @property
    def category_in_words(self) -> str:
        return self.category.replace("_", " ")

    @property
    def rewriting(self) -> list[tuple[str, str]]:
        """Each part that a rewrite changed: its name, and HTML that marks the change."""
        if self.ruling != "rewritten":
            return []
        parts = [("Question", self.original_question, self.question or self.original_question)]
        if self.options is not None:
            parts.append(("Options", " · ".join(self.original_options), " · ".join(self.options)))
        return [(name, marked(before, after)) for name, before, after in parts if before != after]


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
    shown = on_page(errata)
    texts = chain.from_iterable(
        (
            each.original_question,
            *each.original_options,
            each.original_answer,
            each.question,
            *(each.options or ()),
            each.answer,
            *each.accepted,
            each.reason,
        )
        for each in shown
    )
    parts = chain(_summary(errata, len(shown)), (_entry(each, image) for each in shown))
    return standalone.page(f"Errata of {title}", parts, texts=texts)


def _summary(errata: Sequence[Erratum], shown: int) -> Iterator[str]:
    kinds = Counter(each.ruling for each in errata)
    counts = "; ".join(
        f"{heading.lower()}: {kinds[kind]:,}" for kind, heading in _HEADINGS.items() if kinds[kind]
    )
    yield (
        f"<p>{counted(len(errata), 'question')} changed ({counts}).</p>"
        if errata
        else "<p>No fault has been ruled on.</p>"
    )
    yield "<p>These are the faults that were found. A question that is not listed may never have been checked.</p>"
    if rest := len(errata) - shown:
        yield f"<p>{TABLE} lists {rest:,} more than this page shows.</p>"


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
        standalone.image(_small(image(sha256)), "image/jpeg", f"Image {number} of this question")
        for number, sha256 in enumerate(each.image_sha256, 1)
    )
    right = [each.answer or each.original_answer, *each.accepted]
    if each.ruling == "invalid":
        after = "<p>Left out.</p>"
    elif each.ruling == "rewritten":
        options = each.original_options if each.options is None else each.options
        after = standalone.asked(each.question or each.original_question, options) + standalone.answers(right)
        after += f"<p><small>Its id is now {escape(each.new_id)}.</small></p>"
    else:
        after = standalone.answers(right)
    asked, before = (
        standalone.asked(each.original_question, each.original_options),
        standalone.answers([each.original_answer]),
    )
    if each.ruling == "rewritten":
        asked, before = "", asked + before
    facts = {
        "Category": each.category_in_words,
        "Reason": each.reason,
        "Source": each.source,
        "Follows from": {
            "copy": "a ruling on a copy of it",
            "scene": "a ruling on another question of its scene",
            "world": "a ruling on its whole task",
        }.get(each.ruled_on),
    }
    listed = "".join(f"<dt>{name}</dt><dd>{html}</dd>" for name, html in each.rewriting)
    listed += "".join(f"<dt>{name}</dt><dd>{typeset(text)}</dd>" for name, text in facts.items() if text)
    return (
        f"<article><h2>{_HEADINGS[each.ruling]}: {escape(each.id)} <small>{escape(each.task)}</small></h2>"
        f'<div class="images">{pictures}</div>{asked}<div class="change"><div><h3>Before</h3>{before}</div>'
        f"<div><h3>After</h3>{after}</div></div><dl>{listed}</dl></article>\n"
    )


def _small(data: bytes) -> bytes:
    """A small copy, so that a page of hundreds of faults still opens."""
    picture = Image.open(io.BytesIO(data)).convert("RGB")
    picture.thumbnail((_SIDE, _SIDE))
    picture.save(small := io.BytesIO(), "JPEG", quality=88)
    return small.getvalue()
