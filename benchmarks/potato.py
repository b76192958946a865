"""Server CPU per review beside Potato's, in one run. Exits 1 if a target is missed.

Install `potato-annotation` 2.12 in a virtual environment of its own. DRIVER is `potato_bench.py`, the client that
reviews on Potato; it lies beside the public sample files. The reviewers are simulated.

Ours is a whole review: both steps and the image. It is held against Potato's "core" (the last save, next and the
page), which is the stricter test: "all" adds the autosaves, tracking and reads that its page also sends.
"""

import json
import socket
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.serving import Server, cpu_per_review, report, serve

TARGETS = {800: 1 / 4, 80_000: 1 / 20}
POTATO_REVIEWS = 100
OUR_REVIEWS = 250  # a hundred take under a second, which the machine's drift would decide
_CAP = 200  # without a cap per reviewer, signing up to Potato times out at 80,000 items
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def potato_cpu(driver: Path, potato: Path, size: int) -> tuple[float, float]:
    """Milliseconds a review: core, and all."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        options = {"potato": potato, "dir": folder, "port": port, "size": size, "items": POTATO_REVIEWS}
        options |= {"cap": _CAP} if size > min(TARGETS) else {}
        words = [f"--{name}={value}" for name, value in options.items()]
        lines = subprocess.check_output([sys.executable, driver, *words]).splitlines()
    loop = next(step for step in map(json.loads, lines) if step["step"] == "loop")
    return loop["core"]["cpu_ms_mean"], loop["all"]["cpu_ms_mean"]


def compare(server: Server, driver: Path, potato: Path, size: int, rounds: int) -> bool:
    """The two take turns, as a machine's speed drifts."""
    from benchmarks import simulated_study as simulated  # noqa: PLC0415 - needs Django started

    links = simulated.links(simulated.make_study(f"of-{size}", size))
    samples = [
        (cpu_per_review(server, links, OUR_REVIEWS), *potato_cpu(driver, potato, size)) for _ in range(rounds)
    ]
    ours, core, whole = map(statistics.median, zip(*samples, strict=True))
    click.echo(f"{size:,} items: ours {ours:.1f} ms; Potato core {core:.1f} ms, all {whole:.1f} ms")
    click.echo(f"  each round against core: {', '.join(f'{one / other:.3f}' for one, other, _ in samples)}")
    return report(f"  ours against core (against all: {ours / whole:.3f})", ours / core, TARGETS[size], "x")


@click.command(help=__doc__)
@click.argument("driver", type=_FILE)
@click.option("--potato", required=True, type=_FILE, help="Its executable.")
@click.option("--size", "sizes", multiple=True, default=list(TARGETS), type=click.Choice(list(TARGETS)))
@click.option("--rounds", default=5, show_default=True, type=click.IntRange(1, 5))
def main(driver: Path, potato: Path, sizes: list[int], rounds: int) -> None:
    with serve("--no-worker") as server:
        met = [compare(server, driver, potato, size, rounds) for size in sizes]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
