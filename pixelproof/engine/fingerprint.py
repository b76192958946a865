"""What makes one world a duplicate of another."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Fingerprint:
    questions: tuple[str, ...]  # normalised
    images: tuple[str, ...]  # digests of the fixed scenes' decoded pixels

    def overlap(self, other: Self) -> str | None:
        """What the two worlds share, "question" or "image", or None where they are not duplicates."""
        if set(self.questions) & set(other.questions):
            return "question"
        return "image" if set(self.images) & set(other.images) else None


def normalise_question(text: str) -> str:
    """Without case, spacing or punctuation. Signs such as < and + stay, since they change the meaning."""
    return " ".join(re.findall(r"\w+|[<>=+*/%]", unicodedata.normalize("NFKC", text).casefold()))
