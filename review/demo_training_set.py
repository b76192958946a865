"""The demo's small training set: a folder of pictures for each class, with faults that are there on purpose."""

import cmath
import csv
import math
import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.importing.run import import_dataset
from pixelproof.apps.evaluations.params import ImportPredictions
from pixelproof.apps.evaluations.services.importing import import_predictions

NAME = "shapes"
CLASSIFIER = "simulated-classifier"
PLANTED = 5
CREDIT = (
    f"Drawn by PixelProof's demo. On purpose, {PLANTED} labels are wrong and two pictures are there twice. "
    "The classifier is simulated."
)
_PER_CLASS = {"train": 12, "test": 4}
_SIDE, _FINER = 96, 3  # a picture is drawn larger and then reduced, which smooths its edges
_INKS = ("#c62828", "#1565c0", "#2e7d32", "#e07b00", "#6a3fb5", "#00838f", "#c2185b", "#37474f")
_GROUNDS = ("#fdf3e1", "#e6f1fb", "#e9f5e6", "#fbe9ec", "#f0ebfa", "#f3f3ef")


def _outline(radii: Sequence[float]) -> list[complex]:
    """Corners at even angles around 0, the first of them on top."""
    return [-1j * cmath.rect(radius, math.tau * at / len(radii)) for at, radius in enumerate(radii)]


_SHAPES = {
    "circle": _outline([0.9] * 60),
    "cross": [corner * 1j**turn for turn in range(4) for corner in (0.95 - 0.3j, 0.95 + 0.3j, 0.3 + 0.3j)],
    "hexagon": _outline([1] * 6),
    "square": [corner * cmath.rect(1, math.tau / 8) for corner in _outline([1.05] * 4)],
    "star": _outline([1.1, 0.45] * 5),
    "triangle": _outline([1.1] * 3),
}


def training_set() -> Dataset:
    """Makes it as a user would, by two imports, unless it is there."""
    if not Dataset.objects.filter(name=NAME).exists():
        with TemporaryDirectory() as scratch:
            folder, file = Path(scratch, NAME), Path(scratch, "probabilities.csv")
            write_probabilities(draw_folders(folder), file)
            import_dataset(Import(file=folder, name=NAME, credit=CREDIT), is_local=True)
            import_predictions(
                ImportPredictions(file=file, dataset=NAME, name=CLASSIFIER, probabilities=True)
            )
    return Dataset.objects.get(name=NAME)


def draw_folders(folder: Path) -> dict[str, str]:
    """By each picture's path within the folder, the shape that it really shows."""
    rng = random.Random(0)
    places = [(split, label) for split, size in _PER_CLASS.items() for label in _SHAPES for _ in range(size)]
    rng.shuffle(places)
    shown = {}
    for number, (split, label) in enumerate(places, 1):
        path = f"{split}/{label}/{number:03}.png"
        shown[path] = rng.choice(sorted(_SHAPES.keys() - {label})) if number <= PLANTED else label
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        _picture(shown[path], rng).save(folder / path)
    for place, source in (("train/square", "train/hexagon"), ("test/star", "train/star")):
        original = max(path for path in shown if path.startswith(source))
        copy = f"{place}/{len(shown) + 1:03}.png"
        shutil.copy(folder / original, folder / copy)
        shown[copy] = shown[original]
    return shown


def write_probabilities(shown: dict[str, str], file: Path) -> None:
    """A simulated classifier leans towards the true shape, and is now and then wrong."""
    rng = random.Random(0)
    with file.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out)
        writer.writerow(["path", *_SHAPES])
        for path, truth in sorted(shown.items()):
            scores = [math.exp(rng.gauss(4.5 * (shape == truth), 1.4)) for shape in _SHAPES]
            writer.writerow([path, *(f"{score / sum(scores):.4f}" for score in scores)])


def _picture(shape: str, rng: random.Random) -> Image.Image:
    side = _SIDE * _FINER
    centre = side * complex(rng.uniform(0.44, 0.56), rng.uniform(0.44, 0.56))
    size_and_tilt = cmath.rect(side * rng.uniform(0.26, 0.37), rng.uniform(-0.4, 0.4))
    corners = [centre + size_and_tilt * corner for corner in _SHAPES[shape]]
    picture = Image.new("RGB", (side, side), rng.choice(_GROUNDS))
    ImageDraw.Draw(picture).polygon([(each.real, each.imag) for each in corners], fill=rng.choice(_INKS))
    return picture.reduce(_FINER)
