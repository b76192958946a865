"""The one pass over a world's scenes that most checks draw on."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from pixelproof.engine.checks.outcome import KEPT_FAILURES, Check, Seen, failed
from pixelproof.engine.checks.shortcut import features
from pixelproof.engine.checks.visible import Visible
from pixelproof.engine.digest import pixel_digest
from pixelproof.engine.masking import border_colour
from pixelproof.engine.picture import Picture
from pixelproof.engine.programs import Drawing, Oracle
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.trials import Bench
from pixelproof.engine.wording import Wording

_FEW = 16
_ALIKE = 0.1  # of the figure's strongest contrast


class Figures:
    """A figure is all that an image has on its paper, wherever that lies."""

    def __init__(self) -> None:
        self._seen: list[NDArray[np.int16]] = []
        self._numbers: dict[int, int] = {}

    def add(self, seed: int, picture: Picture) -> None:
        if len(self._seen) > _FEW:
            return
        figure = _centred(picture)
        number = next((n for n, other in enumerate(self._seen) if _alike(figure, other)), len(self._seen))
        if number == len(self._seen):
            self._seen.append(figure)
        self._numbers[seed] = number

    @property
    def few(self) -> dict[int, int]:
        """Each seed's figure, by number. Empty if there are more than a few."""
        return self._numbers if len(self._seen) <= _FEW else {}


def _centred(picture: Picture) -> NDArray[np.int16]:
    """Blurred and set on its centre of mass, so that a move by part of a pixel changes nothing either."""
    image = picture.image()
    ink = ImageChops.difference(image, Image.new("RGB", image.size, border_colour(picture)))
    mass = np.asarray(ink.convert("L"))
    x, y = (
        np.average(np.arange(len(sums)), weights=sums) if sums.any() else 0
        for sums in (mass.sum(axis=0), mass.sum(axis=1))
    )
    width, height, scale = picture.width, picture.height, max(3, max(image.size) // 256)
    around = ink.crop(
        (math.floor(x) - width, math.floor(y) - height, math.floor(x) + width + 1, math.floor(y) + height + 1)
    )
    size = (math.ceil(2 * width / scale), math.ceil(2 * height / scale))
    box = (x % 1, y % 1, x % 1 + 2 * width, y % 1 + 2 * height)
    return np.asarray(around.resize(size, Image.Resampling.BILINEAR, box), np.int16)


def _alike(one: NDArray[np.int16], other: NDArray[np.int16]) -> bool:
    return one.shape == other.shape and bool(np.abs(one - other).max() <= _ALIKE * one.max())


_BATCH = 32


class Survey:
    def __init__(self, runner: Runner, bench: Bench, seeds: Sequence[int]) -> None:
        self.scenes: list[Seen] = []
        self.example_wording: Wording | None = None
        self.figures = Figures()
        self._confined = runner.confined
        self._agreed = self._disagreed = 0
        self._failures: list[Failure] = []
        with runner.start(Oracle, calls=_BATCH) as fresh_oracles:
            visible = Visible(fresh_oracles)
            for start in range(0, len(seeds), _BATCH):
                visible.examine(self._run(bench, seeds[start : start + _BATCH]))
        self.visible = visible.check()
        self.scenes.sort(key=lambda scene: scene.seed)
        self._failures.sort(key=lambda failure: failure.seed or 0)

    def agreement(self) -> Check:
        compared = self._agreed + self._disagreed
        if not compared:
            return Check("agreement", "not_run", "Every scene is quarantined.")
        detail = f"The programs agree on {self._agreed} of {compared} scenes."
        return (
            failed("agreement", detail, self._failures)
            if self._failures
            else Check("agreement", "pass", detail)
        )

    def independence(self) -> Check:
        if reached := [failure for failure in self._failures if failure.check == "independence"]:
            return failed("independence", "The inverse program needs another module.", reached)
        given = "bare pixels and the reader's question" if self.example_wording else "bare pixels"
        detail = f"The inverse program ran in its own process, on {given} in shuffled order"
        if not self._confined:
            return Check(
                "independence", "warn", f"{detail}, but with no sandbox to keep it from other files."
            )
        return Check("independence", "pass", f"{detail}, unable to read the other modules.")

    def _run(self, bench: Bench, seeds: Sequence[int]) -> dict[int, Drawing]:
        """Returns the scenes on which the programs agree."""
        agreed = {}
        for trial in bench.run(seeds):
            if isinstance(drawing := trial.drawing, Failure):
                raise WorldError(drawing)
            self.example = picture = drawing.picture
            self.example_wording = drawing.wording or self.example_wording
            digest, size = pixel_digest(picture), (picture.width, picture.height)
            self.scenes.append(
                Seen(
                    trial.seed,
                    drawing.scene_json,
                    drawing.decision,
                    digest,
                    features(picture),
                    size,
                    drawing.fields,
                    drawing.wording,
                )
            )
            self.figures.add(trial.seed, picture)
            if trial.agreed:
                agreed[trial.seed] = drawing
            elif not trial.quarantined:
                self._disagreed += 1
                if self._disagreed <= KEPT_FAILURES:
                    self._failures.append(trial.failure())
        self._agreed += len(agreed)
        return agreed
