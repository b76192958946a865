"""A world's spatial pattern: where masking the image changes what the inverse program says."""

from dataclasses import dataclass, field
from itertools import product

from pixelproof.engine.footprint import Footprint
from pixelproof.engine.masking import GRID, border_colour, masked
from pixelproof.engine.meter import Meter
from pixelproof.engine.picture import Picture
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import Drawing, Oracle, Renderer
from pixelproof.engine.results import Progress, Provenance
from pixelproof.engine.runner import Runner
from pixelproof.engine.source import WorldSource
from pixelproof.engine.trials import questions_to_fill, with_question
from pixelproof.engine.wording import Wording

_SEEDS = tuple(101 + index for index in (0, 4, 9, 13, 18, 23))
_CELLS = [(row, column) for row, column in product(range(GRID), repeat=2)]


@dataclass(frozen=True)
class ScenePattern:
    seed: int
    decision: str | None  # the inverse program's, on the whole image; None where it declined
    mask: tuple[tuple[bool, ...], ...]  # 8 rows of 8 cells from the top left; True is active
    extent: str | None  # this and the next two are None where no cell is active
    shape: str | None
    footprint: Footprint | None
    png: bytes = field(repr=False)


@dataclass(frozen=True)
class Pattern:
    extent: str | None  # None where no scene has an active cell
    shape: str | None
    complete: bool
    stable: bool
    footprint: Footprint | None  # the medians over the scenes that have one
    scenes: tuple[ScenePattern, ...]
    provenance: Provenance


def measure_pattern(source: WorldSource, *, trust: bool = False, progress: Progress | None = None) -> Pattern:
    """Raises WorldError if the world cannot draw the scenes or passes a limit."""
    calls = len(_SEEDS) * len(_CELLS)
    runner = Runner(source, trust=trust, meter=Meter(progress, calls))

    def draw(renderer: Renderer, seed: int) -> Drawing:
        with renderer.blame(seed):
            return with_question(renderer.draw(seed, runner.difficulty), questions, seed)

    with runner.start(Renderer, calls=2 * len(_SEEDS)) as renderers:
        runner.require_difficulty(renderers)
        questions = questions_to_fill(runner, renderers)
        drawings = renderers.map(draw, _SEEDS, step=0)
    with runner.start(Oracle, calls=len(_CELLS)) as oracles:
        scenes = [
            _measure(oracles, seed, each.picture, each.wording)
            for seed, each in zip(_SEEDS, drawings, strict=True)
        ]
    footprints = [scene.footprint for scene in scenes if scene.footprint]
    median = Footprint.median(footprints) if footprints else None
    alike = [
        each for each in footprints if median and (each.extent, each.shape) == (median.extent, median.shape)
    ]
    return Pattern(
        extent=median.extent if median else None,
        shape=median.shape if median else None,
        complete=3 * len(footprints) >= 2 * len(scenes),
        stable=3 * len(alike) >= 2 * len(scenes),
        footprint=median,
        scenes=tuple(scenes),
        provenance=runner.provenance,
    )


def measure_image(
    source: WorldSource,
    *,
    png: bytes,
    seed: int,
    trust: bool = False,
    progress: Progress | None = None,
    scene_json: str = "",
) -> ScenePattern:
    """The mask of one stored image of this world. The seed is only its label, and the scene gives its question."""
    runner = Runner(source, trust=trust, meter=Meter(progress, len(_CELLS)))
    wording = _wording(runner, scene_json, seed) if scene_json else None
    with runner.start(Oracle, calls=len(_CELLS)) as oracles:
        return _measure(oracles, seed, Picture.from_png(png), wording)


def _wording(runner: Runner, scene_json: str, seed: int) -> Wording | None:
    def redraw(renderer: Renderer) -> Wording | None:
        with renderer.blame(seed):
            return with_question(renderer.redraw(scene_json), questions, seed).wording

    with runner.start(Renderer) as renderers:
        questions = questions_to_fill(runner, renderers)
        return renderers.one(redraw) if questions else None


def _measure(oracles: Pool[Oracle], seed: int, picture: Picture, wording: Wording | None) -> ScenePattern:
    whole = oracles.one(lambda oracle: oracle.read(picture, seed, wording))
    colour = border_colour(picture)

    def is_active(oracle: Oracle, cell: tuple[int, int]) -> bool:
        covered = masked(picture, *cell, colour)
        if covered == picture:
            return False
        reading = oracle.read(covered, seed, wording)
        return (reading.decision, bool(reading.traceback)) != (whole.decision, bool(whole.traceback))

    active = [cell for cell, changed in zip(_CELLS, oracles.map(is_active, _CELLS), strict=True) if changed]
    footprint = Footprint.of(active) if active else None
    return ScenePattern(
        seed=seed,
        decision=whole.decision,
        mask=tuple(tuple((row, column) in active for column in range(GRID)) for row in range(GRID)),
        extent=footprint.extent if footprint else None,
        shape=footprint.shape if footprint else None,
        footprint=footprint,
        png=picture.png(),
    )
