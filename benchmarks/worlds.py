"""Processor time for a scene of each built-in world: sampling, rendering and both programs, on one core.

Each world runs at level 4, or at its hardest level if it has fewer. Exits 1 if a target is missed.
"""

import os
import statistics
import time

import click

from benchmarks.bare import load, wording_for
from pixelproof import paths
from pixelproof.engine.library import builtin_worlds

MEDIAN_TARGET_MS = 100
WORST_TARGET_MS = 1000


def time_scenes(world_id: str, *, difficulty: int, scenes: int) -> list[tuple[float, float]]:
    """For each scene, the milliseconds up to the forward answer and those of the inverse program."""
    renderer, oracle, prompts = load(paths.WORLDS / world_id)
    times = []
    for seed in range(scenes + 1):
        start = time.process_time()
        scene = renderer.sample_scene(seed, difficulty=difficulty)
        image = renderer.render(scene)
        if hasattr(renderer, "is_quarantined") and renderer.is_quarantined(scene):
            continue
        renderer.analytic_gold(scene)
        middle = time.process_time()
        oracle.decision_from_image(image, **wording_for(renderer, oracle, prompts, scene))
        times.append((1000 * (middle - start), 1000 * (time.process_time() - middle)))
    return times[1:]  # the first scene fills the caches of glyphs


@click.command(help=__doc__)
@click.option("--scenes", default=20, type=click.IntRange(5), help="Scenes for each world.")
def main(scenes: int) -> None:
    # Set before NumPy and OpenCV load, as their idle threads would count as processor time.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    click.echo(f"{'world':32} level  forward  inverse  ms a scene  slowest")
    means = {}
    for world in builtin_worlds():
        level = min(4, max(world.settings.difficulties))
        times = time_scenes(world.id, difficulty=level, scenes=scenes)
        forward, inverse = (statistics.mean(part) for part in zip(*times, strict=True))
        means[world.id] = forward + inverse
        slowest = max(map(sum, times))
        click.echo(
            f"{world.id:32} {level:5} {forward:8.0f} {inverse:8.0f} {means[world.id]:11.0f} {slowest:8.0f}"
        )
    median, worst = statistics.median(means.values()), max(means, key=means.__getitem__)
    click.echo(
        f"\nMedian of {len(means)} worlds: {median:.0f} ms a scene (target: under {MEDIAN_TARGET_MS})."
    )
    click.echo(f"Worst: {worst}, {means[worst]:.0f} ms a scene (target: under {WORST_TARGET_MS}).")
    raise SystemExit(int(median >= MEDIAN_TARGET_MS or means[worst] >= WORST_TARGET_MS))


if __name__ == "__main__":
    main()
