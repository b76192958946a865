"""What the agent's `pixelproof` command does. The world's code runs in the engine's sandbox, as always."""

from dataclasses import dataclass
from typing import Any

from pixelproof.agents.briefing import Briefing
from pixelproof.agents.reports import SaveImage, failure_lines, verification_report
from pixelproof.agents.spatial import Pair
from pixelproof.engine import seeds
from pixelproof.engine.fingerprint import Fingerprint
from pixelproof.engine.meter import Meter
from pixelproof.engine.pattern import measure_pattern
from pixelproof.engine.programs import Prompts, Renderer
from pixelproof.engine.questions import Questions
from pixelproof.engine.replay import replay
from pixelproof.engine.results import Failure, Progress, WorldError, to_json
from pixelproof.engine.runner import Runner
from pixelproof.engine.seeds import DEFAULT_SCENES
from pixelproof.engine.source import WorldSource
from pixelproof.engine.trials import draw
from pixelproof.engine.verify import verify
from pixelproof.errors import InputError

_MOST_SAMPLES = 24


@dataclass(frozen=True)
class Answer:
    passed: bool
    text: str
    data: Any
    failed: tuple[str, ...] = ()


class Checks:
    COMMANDS = ("verify", "replay", "pattern", "sample")

    def __init__(self, briefing: Briefing, *, trust: bool, progress: Progress, save: SaveImage) -> None:
        self._briefing, self._save = briefing, save
        self._how: dict[str, Any] = {"trust": trust, "progress": progress}

    def verify(self, source: WorldSource, **options: Any) -> Answer:
        result = verify(source, **self._how, **options)
        text = verification_report(result, self._save)
        failed = [check.name for check in result.checks if check.status == "fail"]
        if repeated := self._repeats(result.fingerprint):
            text += f"\nIt would be REFUSED as a duplicate: {repeated}."
            failed.append("duplicate")
        passed = result.passed and not repeated
        data = {
            "passed": passed,
            "seed": result.seed,
            "checks": to_json(result.checks),
            "duplicate": repeated,
        }
        return Answer(passed, text, data | to_json(result.provenance), tuple(failed))

    def replay(self, source: WorldSource, scenes: int = DEFAULT_SCENES, **options: Any) -> Answer:
        result = replay(source, scenes=scenes, **self._how, **options)
        counts = f"{result.agreed} of {result.scenes} scenes agree, and {result.quarantined} are quarantined."
        verdict = f"\nThe replay {'passed' if result.passed else 'FAILED'} (--seed {result.seed})."
        text = "\n".join([counts, *failure_lines(result.failures, self._save), verdict])
        failed = tuple(dict.fromkeys(failure.check for failure in result.failures))
        return Answer(result.passed, text, to_json(result), failed)

    def pattern(self, source: WorldSource) -> Answer:
        result = measure_pattern(source, **self._how)
        rows = zip(*(scene.mask for scene in result.scenes), strict=True)
        lines = ["   ".join("".join(".#"[active] for active in cells) for cells in row) for row in rows]
        measured = Pair(result.extent, result.shape) if result.extent and result.shape else None
        lines.append(f"\nThe pattern is {measured}." if measured else "\nNo cell is active.")
        if wanted := self._briefing.pattern:
            lines.append("That is as requested." if measured == wanted else f"The request is {wanted}.")
        return Answer(True, "\n".join(lines), to_json(result))

    def sample(
        self, source: WorldSource, scenes: int = 6, seed: int = 101, difficulty: int | None = None
    ) -> Answer:
        """It needs no inverse program, so the agent can look at its drawing before it writes one."""
        if not (1 <= scenes <= _MOST_SAMPLES and 0 <= seed <= seeds.MAX_SEED - scenes):
            raise InputError(f"--scenes goes from 1 to {_MOST_SAMPLES}, and --seed from 0 to below 2^31.")
        meter = Meter(self._how["progress"], scenes)
        runner = Runner(source, trust=self._how["trust"], meter=meter, difficulty=difficulty)
        chosen, lines = range(seed, seed + scenes), []
        data: list[dict[str, Any]] = []
        with runner.start(Renderer) as renderers, runner.start(Prompts) as prompts:
            questions = Questions(prompts, source.settings.answer_kind)
            drawn = renderers.map(lambda renderer, each: draw(renderer, each, runner.difficulty), chosen)
            for each, drawing in zip(chosen, drawn, strict=True):
                if isinstance(drawing, Failure):
                    raise WorldError(drawing)
                image = self._save(drawing.picture.png())
                lines.append(f"Scene {each}: {image}  decision: {drawing.decision or '(quarantined)'}")
                data.append({"seed": each, "image": image, "decision": drawing.decision})
                if wording := questions.wording(drawing.fields, each):
                    lines.append(
                        f"  {wording.question}"
                        + f" Options: {', '.join(wording.options)}" * bool(wording.options)
                    )
                    data[-1] |= to_json(wording)
            questions.settle_kinds({})
            lines += [f"Question {family.name}: {family.question}" for family in questions.families]
        return Answer(True, "\n".join(lines), data)

    def _repeats(self, fingerprint: Fingerprint) -> str | None:
        for world in (*self._briefing.accepted, *self._briefing.starting, *self._briefing.reviewed):
            if world.fingerprint and (shared := fingerprint.overlap(world.fingerprint)):
                return f"it has the same {shared} as {world.id}"
        return None
