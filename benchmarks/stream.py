"""Times `sdk.stream`, start-up and sandbox included, against a bare loop over the same scenes.

    python -m benchmarks.stream [WORLD ...] [--scenes 600] [--rounds 1]

The targets, on two cores: a ratio of at most 0.75 for a world that costs 40 ms or more a scene, and a first item
within 2 s of starting Python. The bare loop runs the world's code unconfined, and its own start-up is not counted.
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

from benchmarks.replay import bare_loop
from pixelproof import paths
from pixelproof.engine.sandbox.backends import NO_ISOLATION, isolation
from pixelproof.engine.seeds import first_seed

TARGET, CHEAPEST_SECONDS, FIRST_SECONDS = 0.75, 0.040, 2
WORLDS = ("contour_silhouette_count", "arrow_chain", "maze", "tangled_loops")
_READER = """
import json, sys, time
from pixelproof import sdk
worlds, seed, size = json.loads(sys.argv[1])
print([time.time() for _ in sdk.stream(worlds, seed=seed, size=size)][0])
"""


def read_stream(world: str | None, seed: int, size: int) -> tuple[float, float, float]:
    """Wall seconds, the CPU seconds of all its processes, and the seconds until the first item."""
    began, cpu = time.time(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    first = float(subprocess.check_output([sys.executable, "-c", _READER, json.dumps([world, seed, size])]))
    return time.time() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, first - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("worlds", nargs="*", default=WORLDS, metavar="WORLD", help="a built-in id")
    parser.add_argument("--scenes", type=int, default=600, help="a multiple of 60 gives both the same scenes")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    if isolation() == NO_ISOLATION:
        raise SystemExit("There is no sandbox here, and the target includes it.")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(
        f"{'world':<30}{'ms/scene':>9}{'bare s':>8}{'CPU':>7}{'stream s':>10}{'CPU':>7}{'ratio':>7}{'first s':>9}"
    )
    missed = False
    for world in options.worlds:
        rounds = []
        for seed in range(options.rounds):
            start = first_seed("training", seed)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                bare = fresh.submit(
                    bare_loop, paths.WORLDS / world, range(start, start + options.scenes)
                ).result()
            rounds.append((*bare, *read_stream(world, seed, options.scenes)))
        bare_wall, bare_cpu, wall, cpu, first = map(statistics.median, zip(*rounds, strict=True))
        cost, ratio = bare_wall / options.scenes, wall / bare_wall
        met = first <= FIRST_SECONDS and (cost < CHEAPEST_SECONDS or ratio <= TARGET)
        missed |= not met
        print(
            f"{world:<30}{1000 * cost:>9.1f}{bare_wall:>8.2f}{bare_cpu:>7.2f}{wall:>10.2f}{cpu:>7.2f}"
            f"{ratio:>7.2f}{first:>9.2f}  {'met' if met else 'MISSED'}"
        )
    first = max(read_stream(None, seed, 12)[2] for seed in range(options.rounds))
    print(f"With every built-in world, the first item took at most {first:.2f} s.")
    sys.exit(missed or first > FIRST_SECONDS)


if __name__ == "__main__":
    main()
