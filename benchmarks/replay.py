"""Times `pixelproof replay`, start-up and sandbox included, against a bare loop over the same scenes.

    python -m benchmarks.replay [WORLD ...] [--scenes 200] [--rounds 3]

The target, on two cores and for a world that costs 25 ms or more a scene, is a ratio of at most 0.75.
The bare loop runs the world's code unconfined, and its own start-up is not counted.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.bare import load, wording_for
from pixelproof import paths
from pixelproof.engine.seeds import first_seed

TARGET = 0.75
CHEAPEST_SECONDS = 0.025
# The cheaper the world, the more the engine's own cost shows, so these lie near the target's lower limit.
# In a bare loop the library's worlds get some use of both cores, through OpenCV. The first here does not.
WORLDS = (str(Path(__file__).with_name("published_style")), "contour_silhouette_count", "arrow_chain", "maze")


def bare_loop(folder: Path, seeds: range) -> tuple[float, float]:
    """Wall and CPU seconds."""
    renderer, oracle, prompts = load(folder)
    wall, cpu = time.perf_counter(), time.process_time()
    for seed in seeds:
        scene = renderer.sample_scene(seed)
        if not hasattr(renderer, "is_quarantined") or not renderer.is_quarantined(scene):
            decision = oracle.decision_from_image(
                renderer.render(scene), **wording_for(renderer, oracle, prompts, scene)
            )
            if decision != renderer.analytic_gold(scene):
                raise RuntimeError(f"The programs disagree on seed {seed}.")
    return time.perf_counter() - wall, time.process_time() - cpu


def replay_command(world: str, scenes: int, seed: int) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of all its processes."""
    command = [sys.executable, "-m", "pixelproof", "replay", world, f"--scenes={scenes}", f"--seed={seed}"]
    wall, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = json.loads(subprocess.run([*command, "--json"], stdout=subprocess.PIPE, check=True).stdout)
    if result["isolation"] == "none":
        raise SystemExit("There is no sandbox here, and the target includes it.")
    return time.perf_counter() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("worlds", nargs="*", default=WORLDS, metavar="WORLD", help="an id or a folder")
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(f"{'world':<30}{'ms/scene':>9}{'bare s':>8}{'CPU':>7}{'replay s':>10}{'CPU':>7}{'ratio':>7}")
    missed = False
    for world in options.worlds:
        folder = Path(world) if Path(world).is_dir() else paths.WORLDS / world
        rounds = []
        for seed in range(options.rounds):
            first = first_seed("replay", seed)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                bare = fresh.submit(bare_loop, folder, range(first, first + options.scenes)).result()
            rounds.append((*bare, *replay_command(world, options.scenes, seed)))
        bare_wall, bare_cpu, wall, cpu = map(statistics.median, zip(*rounds, strict=True))
        cost, ratio = bare_wall / options.scenes, wall / bare_wall
        verdict = "no target" if cost < CHEAPEST_SECONDS else "met" if ratio <= TARGET else "MISSED"
        missed |= verdict == "MISSED"
        print(
            f"{folder.name:<30}{1000 * cost:>9.1f}{bare_wall:>8.2f}{bare_cpu:>7.2f}{wall:>10.2f}{cpu:>7.2f}"
            f"{ratio:>7.2f}  {verdict}"
        )
    sys.exit(missed)


if __name__ == "__main__":
    main()
