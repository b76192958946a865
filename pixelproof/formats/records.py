"""An instance and a dataset's terms as plain values: what readers give and writers take."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pixelproof.answers import AnswerForm

MAX_IMAGES = 16


@dataclass(frozen=True, slots=True)
class Record:
    """Each field's name is its column's name in an export, which only spreads the images' hashes over two."""

    id: str
    image_hashes: tuple[str, ...]
    question: str
    options: tuple[str, ...]
    answer: str  # for a choice, the option's text
    task: str
    answer_kind: str = ""
    profile: str = ""
    experiment: str = ""
    difficulty: int | None = None
    seed: int | None = None
    scene_id: str = ""
    prompt_family: str = ""
    decision: str = ""
    scene: Mapping[str, Any] | None = None
    ruling: str = ""
    corrected_answer: str = ""
    standing: str = ""  # of its world or task
    extra: Mapping[str, Any] = field(default_factory=dict)
    accepted_answers: tuple[str, ...] = ()  # where there are several: all of them, with their repeats
    unit: str = ""
    precision: int | None = None  # decimals
    tolerance: float | None = None  # relative
    defect: str = ""
    added_answers: tuple[str, ...] = ()  # further answers that a ruling accepts
    left_out: str = ""  # why a release would not hold it
    # The caller's own columns, written beside the others. Give every record the same names, and under each
    # name always a text, or always a whole number, a float or a bool.
    columns: Mapping[str, Any] = field(default_factory=dict)

    @property
    def form(self) -> AnswerForm:
        return AnswerForm(
            self.answer_kind, self.options, self.unit, self.precision, self.tolerance, self.question
        )


class ImageFile(NamedTuple):
    sha256: str
    extension: str  # without the dot
    read: Callable[[], bytes]  # many rows may share an image, and most writers need its bytes only once

    @property
    def name(self) -> str:
        """By its hash: an id may give the answer away, and need not be a safe name for a file."""
        return f"{self.sha256}.{self.extension}"


@dataclass(frozen=True, slots=True)
class Entry:
    """A record with its image files."""

    record: Record
    images: tuple[ImageFile, ...] = ()


@dataclass(frozen=True)
class Terms:
    licence: str = ""
    credit: str = ""
    not_for_training: bool = False

    def __or__(self, other: "Terms") -> "Terms":
        """The terms of two sources together: nothing that either states is dropped."""
        return Terms(
            _both(self.licence, other.licence),
            _both(self.credit, other.credit),
            self.not_for_training or other.not_for_training,
        )


def content_hash(pixels: Sequence[str], question: str, options: Sequence[str]) -> str:
    """Equal for two instances exactly when they are the same. `pixels` holds each image's pixel hash.

    It is stored with every instance, so a change here needs a migration.
    """
    content = json.dumps([list(pixels), question, list(options)])
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()


def _both(first: str, second: str) -> str:
    return first if f"\n{second}\n" in f"\n{first}\n" else f"{first}\n{second}".strip()
