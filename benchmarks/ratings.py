"""Times `pixelproof agreement` on large simulated tables. Each should take under 5 s and 300 MB.

python -m benchmarks.ratings
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path


def label(item: int) -> int:
    return 1 + (item % 5 if random.random() < 0.7 else random.randrange(5))


def row_per_rating(items: int, raters: int) -> Iterator[str]:
    yield "item,reviewer,label\n"
    for item in range(items):
        yield from (f"q{item},r{rater},{label(item)}\n" for rater in range(raters))


def column_per_rater(items: int, raters: int) -> Iterator[str]:
    yield f"item,{','.join(f'r{rater}' for rater in range(raters))}\n"
    for item in range(items):
        yield f"q{item},{','.join(str(label(item)) for _ in range(raters))}\n"


def main() -> None:
    random.seed(0)
    tables = {
        "500 raters, a row per rating": row_per_rating(540, 500),
        "500 raters, a column each": column_per_rater(3000, 500),
        "a million ratings by two raters": row_per_rating(500_000, 2),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ratings.csv"
        for name, lines in tables.items():
            with path.open("w") as file:
                file.writelines(lines)
            for scale in ("nominal", "ordinal"):
                command = [sys.executable, "-m", "pixelproof", "agreement", str(path), "--scale", scale]
                started = time.perf_counter()
                with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                    _, status, used = os.wait4(process.pid, 0)
                if status:
                    sys.exit(f"{name}: the command failed")
                print(
                    f"{name} ({path.stat().st_size / 1e6:.1f} MB), {scale}: {time.perf_counter() - started:.1f} s, "
                    f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB"
                )


if __name__ == "__main__":
    main()
