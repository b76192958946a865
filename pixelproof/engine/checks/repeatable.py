"""The checks that draw a scene again and expect the same: deterministic and symmetry."""

import json
from collections.abc import Sequence

from pixelproof.engine.checks.outcome import Check, Seen, failed
from pixelproof.engine.digest import pixel_digest
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import Prompts, Renderer
from pixelproof.engine.questions import Questions
from pixelproof.engine.results import Failure
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox.process import CallError


def deterministic(runner: Runner, scenes: Sequence[Seen], questions: Questions) -> Check:
    """One set of processes samples and another renders, so only the stored JSON passes between them."""

    def resample(renderer: Renderer, scene: Seen) -> str:
        with renderer.blame(scene.seed):
            return renderer.sample(scene.seed, runner.difficulty)

    def compare(renderer: Renderer, index: int) -> Failure | None:
        scene, again = scenes[index], resampled[index]
        if again != scene.scene_json and json.loads(again) != json.loads(scene.scene_json):
            message = "A second process sampled another scene. Is there a global, a set or unseeded chance?"
            return Failure("deterministic", message, scene.seed)
        return _redraw(
            renderer, scene, again, "deterministic", "Stored as JSON and drawn in another process, it"
        )

    with runner.start(Renderer, calls=len(scenes), other_python=True) as samplers:
        resampled = samplers.map(resample, scenes, step=0.3)
    with runner.start(Renderer, calls=len(scenes), other_python=True) as renderers:
        failures = [failure for failure in renderers.map(compare, range(len(scenes)), step=0.7) if failure]
    if failures:
        return failed("deterministic", f"{len(failures)} of {len(scenes)} scenes do not repeat.", failures)
    if failure := _reworded(runner, scenes, questions):
        return failed("deterministic", "", [failure])
    return Check("deterministic", "pass", f"All {len(scenes)} scenes repeat in fresh processes.")


def symmetry(renderers: Pool[Renderer], scenes: Sequence[Seen]) -> Check:
    def compare(renderer: Renderer, scene: Seen) -> list[Failure | None]:
        with renderer.blame(scene.seed):
            twins = renderer.twins(scene.scene_json)
        return [_redraw(renderer, scene, twin, "symmetry", f"Its twin {name!r}") for name, twin in twins]

    declared = renderers.one(lambda renderer: renderer.has("symmetries"))
    outcomes = [
        each for twins in renderers.map(compare, scenes if declared else [], step=0.5) for each in twins
    ]
    if not outcomes:
        return Check("symmetry", "not_applicable", "The world declares no twins.")
    if failures := [failure for failure in outcomes if failure]:
        return failed("symmetry", f"{len(failures)} of {len(outcomes)} twins differ.", failures)
    return Check("symmetry", "pass", f"All {len(outcomes)} twins keep the pixels and the decision.")


def _redraw(renderer: Renderer, scene: Seen, scene_json: str, check: str, subject: str) -> Failure | None:
    with renderer.blame(scene.seed):
        try:
            drawing = renderer.redraw(scene_json)
        except CallError as error:
            if error.fatal:
                raise
            return Failure(check, f"{subject} fails: {error.message}", scene.seed, traceback=error.traceback)
    if drawing.decision != scene.decision:
        message = f"{subject} changes the decision from {scene.decision!r} to {drawing.decision!r}."
    elif drawing.fields != scene.fields:
        message = f"{subject} fills in the question with {drawing.fields!r:.200}, not {scene.fields!r:.200}."
    elif pixel_digest(drawing.picture) != scene.pixel_digest:
        message = f"{subject} has other pixels."
    else:
        return None
    return Failure(check, message, scene.seed, forward=scene.decision, png=drawing.picture.png())


def _reworded(runner: Runner, scenes: Sequence[Seen], questions: Questions) -> Failure | None:
    examples = {scene.decision: scene.seed for scene in reversed(scenes) if scene.decision is not None}
    fields = {scene.seed: scene.fields for scene in scenes}
    with runner.start(Prompts, other_python=True) as prompts:
        again = Questions(prompts, runner.source.settings.answer_kind)
        again.settle_kinds(examples)
        for decision, seed in examples.items():
            first, second = (
                [(q.text, q.options, q.answer) for q in each.about(decision, seed, fields[seed])]
                for each in (questions, again)
            )
            if first != second:
                message = "In a second process, prompts.py gives other questions, options or answers."
                return Failure("deterministic", message, seed, forward=decision)
    return None
