"""The CPU time of `pixelproof study status`, beside an earlier checkout's, on that release's stored data.

    mkdir OLD && git archive d71e026 | tar -x -C OLD
    python -m benchmarks.starting OLD

Exits 1 unless it takes at most 0.6 of the earlier time.
"""

import os
import resource
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import click

from benchmarks.serving import report

_ROOT = Path(__file__).resolve().parents[1]


def _cpu_seconds(checkout: Path, home: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(checkout), "PIXELPROOF_HOME": str(home)}
    words = [sys.executable, "-P", "-m", "pixelproof", "study", "status", "study"]
    subprocess.run(words, env=env, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


@click.command(help=__doc__)
@click.argument("earlier", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=7, show_default=True, type=click.IntRange(1))
def main(earlier: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        homes = {checkout: Path(folder, str(at)) for at, checkout in enumerate((earlier.resolve(), _ROOT))}
        for checkout, home in homes.items():
            with tarfile.open(_ROOT / "tests" / "stored" / "0.2.0" / "folder.tar.xz") as stored:
                stored.extractall(home, filter="data")
            _cpu_seconds(checkout, home)  # it migrates the data, and compiles the modules
        samples = [[_cpu_seconds(*each) for each in homes.items()] for _ in range(rounds)]
    then, now = map(statistics.median, zip(*samples, strict=True))
    sys.exit(0 if report(f"{now:.2f} s against {then:.2f} s", now / then, 0.6, "x") else 1)


if __name__ == "__main__":
    main()
