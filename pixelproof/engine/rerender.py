"""The second kind of replay: do stored scenes still give the stored pixels and labels?"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from PIL import Image, ImageChops

from pixelproof.engine.meter import Meter
from pixelproof.engine.picture import Picture
from pixelproof.engine.programs import Drawing, Prompts, Renderer
from pixelproof.engine.questions import Question, Questions
from pixelproof.engine.results import Progress, Provenance
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox.process import CallError
from pixelproof.engine.source import WorldSource
from pixelproof.engine.wording import Wording

_BATCH = 40
_KEPT_IMAGES = 10


@dataclass(frozen=True)
class StoredScene:
    key: str  # the caller's name for it
    scene_json: str
    family: str
    answer: str
    png: bytes = field(repr=False)
    wording: Wording | None = None  # compared only where the scene fills it in


@dataclass(frozen=True)
class Change:
    key: str
    message: str
    changed_pixels: int
    stored_answer: str
    answer: str | None  # None: the scene has none now
    png: bytes | None = field(repr=False)  # as it renders now, for the first few whose pixels changed


@dataclass(frozen=True)
class Rerender:
    passed: bool
    scenes: int
    changes: tuple[Change, ...]
    provenance: Provenance


def rerender(
    source: WorldSource,
    stored: Iterable[StoredScene],
    *,
    total: int,
    trust: bool = False,
    progress: Progress | None = None,
) -> Rerender:
    """Reads `stored` in batches, in the caller's thread. Raises WorldError if the world cannot go on."""
    runner = Runner(source, trust=trust, meter=Meter(progress, total))
    changes: list[Change] = []
    scenes, remaining = 0, iter(stored)
    with runner.start(Renderer, calls=total) as renderers, runner.start(Prompts) as prompts:
        questions = Questions(prompts, source.settings.answer_kind)
        questions.settle_kinds({})

        while batch := list(islice(remaining, _BATCH)):
            scenes += len(batch)
            for scene, (drawing, pixels) in zip(batch, renderers.map(_redraw, batch), strict=True):
                if change := _compare(
                    scene, drawing, pixels, questions, keep_image=len(changes) < _KEPT_IMAGES
                ):
                    changes.append(change)
    return Rerender(not changes, scenes, tuple(changes), runner.provenance)


def _redraw(renderer: Renderer, scene: StoredScene) -> tuple[Drawing | str, int]:
    """The drawing or why there is none, and the number of pixels that changed."""
    with renderer.blame(None):
        try:
            drawing = renderer.redraw(scene.scene_json)
        except CallError as error:
            if error.fatal:
                raise
            return f"It no longer renders. {error.message}", 0
    try:
        return drawing, _changed_pixels(Picture.from_png(scene.png), drawing.picture)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return "The stored image cannot be read.", 0


def _changed_pixels(old: Picture, new: Picture) -> int:
    if old == new:
        return 0
    if (old.width, old.height) != (new.width, new.height):
        return new.width * new.height
    red, green, blue = ImageChops.difference(old.image(), new.image()).split()
    return sum(ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()[1:])


def _compare(
    scene: StoredScene,
    drawing: Drawing | str,
    pixels: int,
    questions: Questions,
    *,
    keep_image: bool,
) -> Change | None:
    if isinstance(drawing, str):
        return Change(scene.key, drawing, 0, scene.answer, None, None)
    now = () if drawing.decision is None else questions.about(drawing.decision, None, drawing.fields)
    asked: Question | None = next((each for each in now if each.family == scene.family), None)
    answer = asked.answer if asked else None
    notes = [f"Changed pixels: {pixels:,}."] if pixels else []
    if answer is None:
        notes.append("It is now quarantined." if drawing.decision is None else "Its prompt family is gone.")
    elif answer != scene.answer:
        notes.append(f"The answer was {scene.answer!r} and is now {answer!r}.")
    if (
        asked
        and drawing.fields is not None
        and scene.wording not in (None, Wording(asked.text, asked.options))
    ):
        notes.append(
            f"It now asks {asked.text!r:.300}"
            + f", of {', '.join(asked.options):.300}." * bool(asked.options)
        )
    png = drawing.picture.png() if pixels and keep_image else None
    return Change(scene.key, " ".join(notes), pixels, scene.answer, answer, png) if notes else None
