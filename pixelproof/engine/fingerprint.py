"""What makes one world a duplicate of another."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from pixelproof.engine.digest import pixel_digest
from pixelproof.engine.meter import Meter
from pixelproof.engine.programs import Drawing, Prompts, Renderer
from pixelproof.engine.questions import Family, Questions
from pixelproof.engine.runner import Runner
from pixelproof.engine.seeds import FIXED_SEEDS
from pixelproof.engine.source import WorldSource
from pixelproof.engine.trials import draw
from pixelproof.engine.wording import without_names

_QUICK_SEEDS = FIXED_SEEDS[:4]


@dataclass(frozen=True)
class Fingerprint:
    questions: tuple[str, ...]  # normalised
    images: tuple[str, ...]  # digests of the fixed scenes' decoded pixels

    @classmethod
    def of(cls, families: Iterable[Family], images: Iterable[str], *, filled: bool = False) -> Self:
        """`filled` says that scenes fill the questions in."""
        asked = [without_names(family.question) if filled else family.question for family in families]
        return cls(tuple(map(_normalise, asked)), tuple(sorted(set(images))))

    def overlap(self, other: Self) -> str | None:
        """What the two worlds share, "question" or "image", or None where they are not duplicates."""
        if set(self.questions) & set(other.questions):
            return "question"
        return "image" if set(self.images) & set(other.images) else None


def take_fingerprint(source: WorldSource, *, trust: bool = False) -> Fingerprint:
    """A quick one, from a few of the scenes in `verify`'s. Raises WorldError if the world does not load."""
    runner = Runner(source, trust=trust, meter=Meter(None, 0))
    with runner.start(Prompts) as prompts, runner.start(Renderer) as renderers:
        questions = Questions(prompts, source.settings.answer_kind)
        questions.settle_kinds({})
        drawn = renderers.map(lambda renderer, seed: draw(renderer, seed, runner.difficulty), _QUICK_SEEDS)
    decided = [each for each in drawn if isinstance(each, Drawing) and each.decision is not None]
    images = [pixel_digest(drawing.picture) for drawing in decided]
    return Fingerprint.of(questions.families, images, filled=renderers.programs[0].has("fields"))


def _normalise(text: str) -> str:
    """Without case, spacing or punctuation. Signs such as < and + stay, since they change the meaning."""
    return " ".join(re.findall(r"\w+|[<>=+*/%]", unicodedata.normalize("NFKC", text).casefold()))
