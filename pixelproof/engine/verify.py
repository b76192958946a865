"""The eleven checks, on the fixed scenes and on fresh ones, and one more for each hook that a world uses."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pixelproof.engine import seeds
from pixelproof.engine.checks import repeatable, spread
from pixelproof.engine.checks.blank import blank
from pixelproof.engine.checks.contract import contract
from pixelproof.engine.checks.needs_image import needs_image
from pixelproof.engine.checks.outcome import HOOK_NAMES, NAMES, Check, Seen, failed
from pixelproof.engine.checks.proof import proof
from pixelproof.engine.checks.shortcut import shortcut
from pixelproof.engine.checks.survey import Survey
from pixelproof.engine.fingerprint import Fingerprint
from pixelproof.engine.meter import Meter
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import Drawing, Prompts, Renderer
from pixelproof.engine.questions import Family, Questions
from pixelproof.engine.results import Progress, Provenance, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.source import PROOF, WorldSource
from pixelproof.engine.trials import Bench, draw, open_bench

_FRESH_SCENES = 24
_UNDRAWN_SCENES = 288  # more for `needs_image`, which wants many questions and no images
_STEPS_PER_SCENE = 3  # agreement and determinism count one each; visible and symmetry, a half


@dataclass(frozen=True)
class Verification:
    passed: bool  # warnings allowed
    seed: int  # the same seed checks the same fresh scenes
    difficulty: int | None
    checks: tuple[Check, ...]
    families: tuple[Family, ...]  # this and the fingerprint are empty where the world did not get that far
    fingerprint: Fingerprint
    provenance: Provenance


def verify(
    source: WorldSource,
    *,
    seed: int | None = None,
    difficulty: int | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Verification:
    """A broken world gives a result that has not passed; only bad input raises."""
    seed = seeds.random_seed() if seed is None else seed
    first = seeds.first_seed("checks", seed)
    chosen = [*seeds.FIXED_SEEDS, *range(first, first + _FRESH_SCENES)]
    random.Random(seed).shuffle(chosen)  # so that any batch holds both known and fresh scenes
    meter = Meter(progress, _STEPS_PER_SCENE * len(chosen))
    runner = Runner(source, trust=trust, meter=meter, difficulty=difficulty)
    checks = {
        name: Check(name, "not_run", "An earlier failure stopped it.") for name in (*NAMES, *HOOK_NAMES)
    }
    filled = False
    families: tuple[Family, ...] = ()
    images: set[str] = set()
    try:
        with runner.start(Prompts) as prompts, open_bench(runner, len(chosen)) as bench:
            filled = bench.to_fill is not None
            questions = Questions(prompts, source.settings.answer_kind)
            survey = Survey(runner, bench, chosen)
            fixed = [scene for scene in survey.scenes if scene.seed in seeds.FIXED_SEEDS]
            questions.settle_kinds(
                {scene.decision: scene.seed for scene in fixed if scene.decision is not None}
            )
            families = questions.families
            images = {scene.pixel_digest for scene in fixed if scene.decision is not None}
            undrawn = range(first + _FRESH_SCENES, first + _FRESH_SCENES + _UNDRAWN_SCENES)
            for check in _run_checks(runner, bench, survey, questions, undrawn):
                checks[check.name] = check
    except WorldError as error:
        checks[error.failure.check] = failed(error.failure.check, "", [error.failure])
    meter.finish()
    if not filled:
        del checks["needs_image"]
    if PROOF not in source.files:
        del checks["proof"]
    reasons = source.settings.warnings
    return Verification(
        passed=not any(check.status in ("fail", "not_run") for check in checks.values()),
        seed=seed,
        difficulty=runner.difficulty,
        checks=tuple(
            replace(check, explanation=reasons.get(check.name, "")) if check.status == "warn" else check
            for check in checks.values()
        ),
        families=families,
        fingerprint=Fingerprint.of(families, images, filled=filled),
        provenance=runner.provenance,
    )


def _run_checks(
    runner: Runner, bench: Bench, survey: Survey, questions: Questions, undrawn: range
) -> Iterator[Check]:
    yield from (survey.agreement(), survey.independence(), survey.visible, spread.quarantine(survey.scenes))
    figures = survey.figures.few
    yield spread.variety(
        survey.scenes,
        lambda scene: _png(bench.renderers, scene.seed, runner.difficulty),
        len(set(figures.values())),
    )
    answers: dict[str, list[str]] = {}
    if decided := [scene for scene in survey.scenes if scene.decision is not None]:
        answers = _answers(questions, decided)
        yield spread.balance(_as_asked(questions, decided[0]), answers)
        yield shortcut(decided, answers, figures)
        yield repeatable.symmetry(bench.renderers, decided)
        if bench.to_fill:
            yield needs_image(runner, bench, questions, decided, undrawn)
        if PROOF in runner.source.files:
            yield proof(runner, decided)
    yield repeatable.deterministic(runner, survey.scenes, questions)
    yield blank(runner, survey.example, survey.example_wording)
    yield contract(len(survey.scenes), () if bench.to_fill else questions.families, answers)


def _as_asked(questions: Questions, scene: Seen) -> list[Family]:
    """The families as one scene fills them in, since a placeholder may stand for many options."""
    assert scene.decision is not None
    asked = questions.about(scene.decision, scene.seed, scene.fields)
    return [Family(each.family, each.text, each.options, each.answer_kind) for each in asked]


def _answers(questions: Questions, scenes: Sequence[Seen]) -> dict[str, list[str]]:
    answers: dict[str, list[str]] = {family.name: [] for family in questions.families}
    for scene in scenes:
        assert scene.decision is not None
        for question in questions.about(scene.decision, scene.seed, scene.fields):
            answers[question.family].append(question.answer)
    return answers


def _png(renderers: Pool[Renderer], seed: int, difficulty: int | None) -> bytes | None:
    drawing = renderers.one(lambda renderer: draw(renderer, seed, difficulty))
    return drawing.picture.png() if isinstance(drawing, Drawing) else None
