"""Imports photographs of 640 px, beside a bare one-process loop that decodes and hashes them.

Exits 1 unless the import takes at most 1.3 times as long on two cores, and at most 1.2 times their room.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import ExifTags, Image

TIME, ROOM = 1.3, 1.2
BARE = """
import hashlib, pathlib, sys
from PIL import Image
for path in pathlib.Path(sys.argv[1]).glob("*.jpg"):
    hashlib.sha256(Image.open(path).convert("RGB").tobytes()).hexdigest()
"""


def make_photographs(folder: Path, count: int) -> None:
    """Cuts of one landscape of noise, which has detail at every scale as a photograph has."""
    folder.mkdir()
    random, exif = np.random.default_rng(0), Image.Exif()
    exif[ExifTags.Base.Model] = "A camera"
    layers = (Image.fromarray(random.integers(0, 256, (2**n, 2**n, 3), np.uint8)) for n in range(3, 11))
    landscape = Image.fromarray(
        np.mean([np.asarray(each.resize((1400, 1400))) for each in layers], axis=0).astype(np.uint8)
    )
    with (folder / "rows.jsonl").open("w") as table:
        for number in range(count):
            x, y = divmod(number, 700)
            landscape.crop((x, y, x + 640, y + 480)).save(folder / f"{number}.jpg", quality=95, exif=exif)
            print(
                json.dumps({"image": f"{number}.jpg", "question": "Is it day?", "answer": "yes"}), file=table
            )


def timed(*words: str | Path, home: Path) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    environment = os.environ | {"PIXELPROOF_HOME": str(home), "DATABASE_URL": "", "PIXELPROOF_STORE": ""}
    start, before = time.monotonic(), os.times()
    subprocess.run([sys.executable, *words], env=environment, check=True, capture_output=True)
    return time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4])


def room(folder: Path) -> int:
    return sum(path.stat().st_blocks for path in folder.rglob("*"))


@click.command(help=__doc__)
@click.option("--rows", default=3000, type=click.IntRange(1))
def main(rows: int) -> None:
    with TemporaryDirectory() as folder:
        source, home = Path(folder, "source"), Path(folder, "home")
        make_photographs(source, rows)
        timed("-m", "pixelproof", "datasets", "list", home=home)  # migrates
        bare = timed("-c", BARE, source, home=home)
        ours = timed("-m", "pixelproof", "import", source, "--name", "photographs", home=home)
        imported = room(home) / room(source)
        timed("-m", "pixelproof", "release", "photographs", "--version", "1", home=home)
        released = room(home) / room(source)
    for name, (seconds, cpu) in {"The bare loop": bare, "The import": ours}.items():
        click.echo(f"{name}: {seconds:.1f} s, with {cpu:.1f} s of CPU.")
    click.echo(f"Time: {ours[0] / bare[0]:.2f}. Room: {imported:.2f}, and {released:.2f} with a release.")
    sys.exit(ours[0] > TIME * bare[0] or imported > ROOM)


if __name__ == "__main__":
    main()
