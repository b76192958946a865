"""Compares the forward and inverse programs on thousands of fresh scenes of every built-in world.

That takes hours, so it works in slices, always on the world that is furthest behind, and appends each slice
to LOG. Run it again to go on. A world that is new or has changed starts from nothing. It calls the programs
in this process, with no time limit, so it can run at the lowest priority.

Exits 1 if the programs disagree on any scene, one of them raises, or a proof is unfit to show.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import click
import cv2

from benchmarks.bare import load, wording_for
from pixelproof import paths
from pixelproof.engine import seeds
from pixelproof.engine.library import builtin_worlds
from pixelproof.engine.proofs import checked_marks
from pixelproof.engine.source import WorldSource

SLICE = 20


@dataclass
class Slice:
    """Consecutive scenes of one world at one level."""

    world: str
    digest: str
    level: int
    first_seed: int
    scenes: int
    quarantined: int = 0
    failures: list[str] = field(default_factory=list)


def run_slice(world: WorldSource, level: int, scenes: range) -> Slice:
    renderer, oracle, prompts, proof = load(paths.WORLDS / world.id, "proof")
    result = Slice(world.id, world.digest, level, scenes.start, len(scenes))
    for seed in scenes:
        try:
            scene = json.loads(json.dumps(renderer.sample_scene(seed, difficulty=level)))
            if hasattr(renderer, "is_quarantined") and renderer.is_quarantined(scene):
                result.quarantined += 1
                continue
            image = renderer.render(scene).convert("RGB")
            forward = renderer.analytic_gold(scene)
            inverse = oracle.decision_from_image(image, **wording_for(renderer, oracle, prompts, scene))
            checked_marks(proof.marks(scene), *image.size)
        except Exception as error:
            result.failures.append(f"scene {seed} at level {level}: {error!r}")
            continue
        if forward != inverse:
            result.failures.append(f"scene {seed} at level {level}: forward {forward!r}, inverse {inverse!r}")
    return result


def slices_by_world(log: Path) -> list[tuple[WorldSource, list[Slice]]]:
    """Each world of the library, with what the log holds about its present version."""
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    slices = [Slice(**json.loads(line)) for line in lines]
    versions = ((world, world.digest) for world in builtin_worlds())
    return [(world, [part for part in slices if part.digest == digest]) for world, digest in versions]


def sweep(log: Path, scenes: int, seed: int) -> None:
    while True:
        world, parts = min(slices_by_world(log), key=lambda pair: len(pair[1]))
        done = sum(part.scenes for part in parts)
        if done >= scenes:
            return
        levels, first = world.settings.difficulties, seeds.first_seed("replay", seed) + done
        result = run_slice(world, levels[len(parts) % len(levels)], range(first, first + SLICE))
        with log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(result)) + "\n")


@click.command(help=__doc__)
@click.argument("log", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--scenes", default=2000, type=click.IntRange(0), help="Of each world. 0 only prints the totals."
)
@click.option("--seed", default=19, type=click.IntRange(0), help="Another seed gives other scenes.")
def main(log: Path, scenes: int, seed: int) -> None:
    cv2.setNumThreads(1)
    sweep(log, scenes, seed)
    click.echo(f"{'world':32} scenes  quarantined  failed")
    failed = False
    for world, parts in slices_by_world(log):
        failures = [failure for part in parts for failure in part.failures]
        done, quarantined = sum(part.scenes for part in parts), sum(part.quarantined for part in parts)
        click.echo("\n    ".join([f"{world.id:32} {done:6} {quarantined:12} {len(failures):7}", *failures]))
        failed |= bool(failures)
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main()
