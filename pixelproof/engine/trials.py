"""The agreement of the two programs on a scene, which checks, replay and generation all rest on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from pixelproof.engine.picture import Picture
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import Drawing, Oracle, Prompts, Reading, Renderer
from pixelproof.engine.questions import Questions
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox.process import CallError
from pixelproof.engine.seeds import FIXED_SEEDS

MAX_QUARANTINED = 0.25


@dataclass(frozen=True)
class Trial:
    seed: int
    drawing: Drawing | Failure  # a Failure where the sampler, renderer or forward program raised
    reading: Reading | None  # None where there was nothing to compare it with

    @property
    def quarantined(self) -> bool:
        return isinstance(self.drawing, Drawing) and self.drawing.decision is None

    @property
    def agreed(self) -> bool:
        if isinstance(self.drawing, Failure) or self.reading is None:
            return False
        return self.reading.decision == self.drawing.decision

    def failure(self) -> Failure:
        """For a trial that is neither quarantined nor agreed."""
        if isinstance(self.drawing, Failure):
            return self.drawing
        assert self.reading
        return disagreement(self.seed, self.drawing.decision, self.reading, self.drawing.picture)


def disagreement(seed: int, forward: str | None, reading: Reading, picture: Picture) -> Failure:
    inverse = f"declined. {reading.reason}" if reading.decision is None else f"says {reading.decision!r}."
    return Failure(
        check="independence" if Oracle.reached_for_another(reading.reason) else "agreement",
        message=f"The forward program says {forward!r}, and the inverse program {inverse}",
        seed=seed,
        forward=forward,
        inverse=reading.decision,
        traceback=reading.traceback,
        png=picture.png(),
    )


def draw(renderer: Renderer, seed: int, difficulty: int | None) -> Drawing | Failure:
    try:
        return renderer.draw(seed, difficulty)
    except CallError as error:
        if error.fatal:
            raise WorldError(renderer.failure(error, seed)) from None
        return renderer.failure(error, seed)


def questions_to_fill(runner: Runner, renderers: Pool[Renderer]) -> Questions | None:
    """For `with_question`. None where the world's questions are fixed."""
    if not renderers.one(lambda renderer: renderer.has("fields")):
        return None
    with runner.start(Prompts) as prompts:
        return Questions(prompts, runner.source.settings.answer_kind)


def with_question(drawing: Drawing, questions: Questions | None, seed: int) -> Drawing:
    return replace(drawing, wording=questions.wording(drawing.fields, seed)) if questions else drawing


@dataclass(frozen=True)
class Bench:
    renderers: Pool[Renderer]
    oracles: Pool[Oracle]
    difficulty: int | None
    to_fill: Questions | None = None

    @property
    def batch_size(self) -> int:
        """Enough to keep every core busy and to shuffle, and few enough to hold in memory."""
        return max(24, 6 * len(self.renderers.programs))

    def fixed_decisions(self) -> dict[str, int]:
        """Always the same examples, each with a seed, so that a world's answer kind is always inferred alike."""

        def decide(renderer: Renderer, seed: int) -> str | None:
            with renderer.blame(seed):
                try:
                    return renderer.decide(seed, self.difficulty)[0]
                except CallError as error:
                    if error.fatal:
                        raise
                    return None

        decisions = self.renderers.map(decide, FIXED_SEEDS, step=0)
        return {d: seed for seed, d in zip(FIXED_SEEDS, decisions, strict=True) if d is not None}

    def run(self, seeds: Sequence[int]) -> list[Trial]:
        """Draws them all before it reads any, so that the order of one says nothing of the other."""
        drawings = self.renderers.map(lambda r, seed: draw(r, seed, self.difficulty), seeds, step=0.5)

        def read(oracle: Oracle, index: int) -> Trial:
            seed, drawing = seeds[index], drawings[index]
            if isinstance(drawing, Failure) or drawing.decision is None:
                return Trial(seed, drawing, None)
            drawing = with_question(drawing, self.to_fill, seed)
            return Trial(seed, drawing, oracle.read(drawing.picture, seed, drawing.wording))

        return self.oracles.map(read, range(len(seeds)), step=0.5)


@contextmanager
def open_bench(runner: Runner, scenes: int) -> Iterator[Bench]:
    with runner.start(Renderer, calls=scenes) as renderers, runner.start(Oracle, calls=scenes) as oracles:
        runner.require_difficulty(renderers)
        yield Bench(renderers, oracles, runner.difficulty, questions_to_fill(runner, renderers))
