"""An instance and a dataset's terms as plain values: what readers give and writers take."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Record:
    """Each field's name is its column's name in an export."""

    id: str
    image_sha256: str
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


@dataclass(frozen=True, slots=True)
class Entry:
    """A record with its image file."""

    record: Record
    image: bytes
    extension: str  # without the dot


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
