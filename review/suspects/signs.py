"""Signs of a fault that need no model and no reviewer."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pixelproof.answers import Kind, Target
from pixelproof.apps.catalog.models import Dataset

# Without the space, as in MATH-V, a mark names a part of the one image.
_IMAGE_MARK = re.compile(r"<image (\d{1,4})>")
_IMAGE_WORD = re.compile("image|picture|figure|diagram|photo|graph|chart")
_SPEAKS_OF_AN_IMAGE = re.compile(
    r"\b(?:(?:image|picture|figure|diagram|photo|graph|chart) (?:above|below|shown)"
    r"|(?:this|following|above|attached) (?:image|picture|figure|diagram|photo)"
    r"|in the (?:image|picture|figure|diagram|photo)\b(?! of))|<image_?\d*>",
)
_MATHEMATICS_OR_CODE = re.compile(
    r"\$\$.*?\$\$|\$[^$]*\$|\\\(.*?\\\)|\\\[.*?\\\]|\\[a-zA-Z]+(?:\s*\{[^{}]*\})+|`[^`]*`|\bf(['\"]).*?\1",
    re.DOTALL,
)
# Braces after a command, a power or another group are LaTeX, and one or two letters in braces are a set.
_PLACEHOLDER = re.compile(
    r"(?<![\w\\^}\]])\{\{? ?[a-z][a-z0-9_]{2,} ?\}\}?|\[(?:INSERT|TODO|PLACEHOLDER)\b[^\]]*\]"
)
# A sign on more rows than both of these is more likely a habit of the dataset than a fault of each row.
_MANY_ROWS, _LARGE_SHARE = 20, 0.05


class ClueRow(NamedTuple):
    """The columns of an instance that bear on it. The lists come last."""

    id: int
    key: str
    task: str
    question: str
    answer: str
    answer_kind: str
    image_id: str | None
    unit: str
    precision: int | None
    tolerance: float | None
    content_hash: str
    defect: str
    ruling: str
    split: str | None
    options: list[str]
    more_images: list[str]
    accepted_answers: list[str]


class Sign(NamedTuple):
    kind: str
    odds: float  # that the instance is faulty, on this sign alone
    reason: str

    @property
    def is_seen_in_review(self) -> bool:
        """Nothing in a picture shows that it is in another split too."""
        return self.kind != "split"


def find_signs(
    dataset: Dataset, rows: Sequence[ClueRow], targets: Mapping[int, Target]
) -> dict[int, list[Sign]]:
    """By place in `rows`. `targets` holds the labels that rulings changed."""
    copies, is_one_question = _copies(rows), len({row.question for row in rows}) == 1
    found = _repeated_questions(dataset, rows, copies, targets, is_one_question=is_one_question)
    for place, other in _in_two_splits(rows, copies):
        what = "picture" if is_one_question and rows[place].image_id else "question"
        found[place].append(
            Sign("split", 1, f"The same {what} is also in the split {other.split}, as {other.key}.")
        )
    for place, row in enumerate(rows):
        if signs := _of_row(dataset, row, targets.get(place)):
            found[place] += signs
    counts = Counter(sign.kind for signs in found.values() for sign in signs)
    most = max(_MANY_ROWS, _LARGE_SHARE * len(rows))
    weight = {kind: min(1, most / count) ** 2 for kind, count in counts.items()} | {"defect": 1, "key": 1}
    return {
        place: [sign._replace(odds=sign.odds * weight[sign.kind]) for sign in signs]
        for place, signs in found.items()
    }


def _of_row(dataset: Dataset, row: ClueRow, changed: Target | None) -> list[Sign]:
    if row.defect:
        return [Sign("defect", 1e6, f"The row is defective: {row.defect.rstrip('.')}.")]
    signs, options = [], list(filter(None, row.options))  # a blank option only keeps a place
    plainly_possible = not options or (not changed and row.answer in options)
    if not plainly_possible and not (changed or dataset.target_of(row)).is_possible:
        signs.append(Sign("key", 100, "The recorded answer is not among the options."))
    if len(set(options)) < len(options):
        twice = Counter(options).most_common(1)[0][0]
        signs.append(
            Sign("option", 4 if twice == row.answer else 1, f"The option “{twice}” is offered twice.")
        )
    text = "\n".join([row.question, *options])
    images = len(row.more_images) + 1 if row.image_id else 0
    if "<image" in text and (last := max(map(int, _IMAGE_MARK.findall(text)), default=0)) > images:
        signs.append(Sign("image", 4, f"The question refers to image {last}, which is missing."))
    elif not images and _speaks_of_an_image(row.question.lower()):
        signs.append(Sign("no image", 1, "The question speaks of an image, and has none."))
    if ("{" in text or "[" in text) and (left := _PLACEHOLDER.search(_MATHEMATICS_OR_CODE.sub(" ", text))):
        signs.append(Sign("placeholder", 2, f"The placeholder {left[0]} was never filled in."))
    return signs


def _speaks_of_an_image(question: str) -> bool:
    """The first search is the quick one."""
    return bool(_IMAGE_WORD.search(question) and _SPEAKS_OF_AN_IMAGE.search(question))


def _copies(rows: Sequence[ClueRow]) -> list[list[int]]:
    """The places of the rows that ask the same of the same pictures, in groups."""
    copies = defaultdict(list)
    for place, row in enumerate(rows):
        if row.ruling in ("", "valid", "corrected"):
            copies[row.content_hash].append(place)
    return [places for places in copies.values() if len(places) > 1]


def _in_two_splits(rows: Sequence[ClueRow], copies: list[list[int]]) -> Iterator[tuple[int, ClueRow]]:
    """Each one's place, with a copy of it in another split."""
    for places in copies:
        one_of_each = {rows[at].split: rows[at] for at in places if rows[at].split}
        for at in places if len(one_of_each) > 1 else ():
            if own := rows[at].split:
                yield at, next(row for split, row in one_of_each.items() if split != own)


def _repeated_questions(
    dataset: Dataset,
    rows: Sequence[ClueRow],
    copies: list[list[int]],
    targets: Mapping[int, Target],
    *,
    is_one_question: bool,
) -> defaultdict[int, list[Sign]]:
    found = defaultdict(list)
    for places in copies:
        if len({targets.get(at) or rows[at].answer for at in places}) < 2:
            continue
        labels = {at: targets.get(at) or dataset.target_of(rows[at]) for at in places}
        one_of_each = {label.answer: at for at, label in labels.items()}
        sizes = Counter(label.answer for label in labels.values())
        for at, own in labels.items():
            rivals = [
                other
                for answer, other in one_of_each.items()
                if not (own.accepts(answer) or labels[other].accepts(own.answer))
            ]
            if rivals:
                against = sum(sizes[labels[other].answer] for other in rivals)
                theirs, key = named(labels[rivals[0]].answer, rows[at]), rows[rivals[0]].key
                reason = (
                    f"The same picture is also labelled {theirs}, as {key}."
                    if is_one_question and rows[at].image_id
                    else f"The same question is recorded with the answer {theirs} as {key}."
                )
                found[at].append(Sign("repeat", min(4, against / (len(places) - against)), reason))
    return found


def named(answer: str, row: ClueRow) -> str:
    """An answer as a sentence gives it: C, 12 or “a red cube”."""
    plain = row.answer_kind in (Kind.INTEGER, Kind.NUMBER) or (len(answer) == 1 and answer.isalnum())
    return answer if plain else f"“{answer}”"
