"""Scenes that are fit for a dataset."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from pixelproof.engine import seeds
from pixelproof.engine.cores import cores
from pixelproof.engine.digest import pixel_digest
from pixelproof.engine.meter import Meter
from pixelproof.engine.programs import Drawing, Prompts
from pixelproof.engine.questions import Question, Questions
from pixelproof.engine.results import Failure, Progress, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.source import WorldSource
from pixelproof.engine.trials import Trial, open_bench


@dataclass(frozen=True)
class Scene:
    seed: int
    difficulty: int | None
    scene_json: str  # store it as text: a world may depend on the order of its keys
    decision: str
    margin: float | None
    width: int
    height: int
    pixel_digest: str
    questions: tuple[Question, ...]  # one for each prompt family
    png: bytes = field(repr=False)


def generate(
    source: WorldSource,
    *,
    first_seed: int,
    count: int,
    difficulty: int | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Generator[Scene | Failure, None, None]:
    """Goes through consecutive seeds until `count` scenes have been read correctly by the inverse program.

    It passes over quarantined scenes, and yields a Failure for every other scene that is unfit. It raises
    WorldError if the world cannot go on, or if fit scenes are too rare. Close it if you stop early.
    """
    seeds.require_count(count)
    meter = Meter(progress, count)
    runner = Runner(source, trust=trust, meter=meter, difficulty=difficulty)
    untried = range(first_seed, first_seed + 2 * count + 40)
    made = 0
    with open_bench(runner, count) as bench, runner.start(Prompts) as prompts:
        questions = Questions(prompts, source.settings.answer_kind)
        questions.settle_kinds(bench.fixed_decisions() if questions.needs_examples else {})
        while made < count:
            if not untried:
                message = f"{source.id} gave only {made} fit scenes from {untried.stop - first_seed} seeds."
                raise WorldError(Failure("agreement", message))
            size = min(bench.batch_size, count - made)
            trials, untried = bench.run(untried[:size]), untried[size:]
            with ThreadPoolExecutor(cores()) as threads:
                encoded = list(threads.map(_encode, trials))
            for trial, (png, digest) in zip(trials, encoded, strict=True):
                drawing = trial.drawing
                if trial.agreed and isinstance(drawing, Drawing) and drawing.decision is not None:
                    made += 1
                    yield Scene(
                        seed=trial.seed,
                        difficulty=runner.difficulty,
                        scene_json=drawing.scene_json,
                        decision=drawing.decision,
                        margin=drawing.margin,
                        width=drawing.picture.width,
                        height=drawing.picture.height,
                        pixel_digest=digest,
                        questions=questions.about(drawing.decision, trial.seed, drawing.fields),
                        png=png,
                    )
                elif not trial.quarantined:
                    yield trial.failure()
            meter.report(made)


def _encode(trial: Trial) -> tuple[bytes, str]:
    if trial.agreed and isinstance(trial.drawing, Drawing):
        return trial.drawing.picture.png(), pixel_digest(trial.drawing.picture)
    return b"", ""
