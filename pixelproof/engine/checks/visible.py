"""The check that the answer lies in what an eye can see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.engine.checks.noise import stirred
from pixelproof.engine.checks.outcome import KEPT_FAILURES, Check, failed
from pixelproof.engine.picture import Picture
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import Drawing, Oracle
from pixelproof.engine.results import Failure

_MIN_AGREEMENT = 0.9
_ENOUGH_WITHOUT_A_MISS = 24
_BUCKETS = 65  # of 4 levels each in a channel, with one more for the shift
_JUST_NOTICEABLE = 2.3  # a distance in CIELAB
_COMMONEST = 256  # the colours that are also compared in CIELAB
_ADVICE = (
    "Draw the evidence in renderer.py with contrast that a person can see. If you can still read the answer in "
    "the saved image, make oracle.py tolerate small changes of colour instead."
)

Colours = NDArray[np.uint32]  # red, green and blue packed from the lowest byte up


class Visible:
    """Its inverse programs must never have seen the original images, or they could answer from memory."""

    def __init__(self, oracles: Pool[Oracle]) -> None:
        self._oracles = oracles
        self._tried = self._missed = 0
        self._failures: list[Failure] = []

    def examine(self, agreed: Mapping[int, Drawing]) -> None:
        """Takes the next batch of scenes, by seed. After a first batch without a miss, it needs no more."""
        if not agreed or (self._tried >= _ENOUGH_WITHOUT_A_MISS and not self._missed):
            return
        # Merging across scenes also catches a background that is 254 for yes and 255 for no.
        shared = _as_seen(Runs.of(drawing.picture) for drawing in agreed.values())
        shared_colours = _channels(np.unique(shared[1]))

        def read(oracle: Oracle, seed: int) -> Failure | None:
            drawing = agreed[seed]
            runs = Runs.of(drawing.picture)  # again, since a batch of noisy ones would take gigabytes
            picture = stirred(drawing.picture, runs.paint(shared), shared_colours)
            reading = oracle.read(picture, seed, drawing.wording)
            if reading.decision is None:  # an honest program may refuse another scene's palette
                own = _as_seen([runs])
                picture = stirred(drawing.picture, runs.paint(own), _channels(np.unique(own[1])))
                reading = oracle.read(picture, seed, drawing.wording)
            if reading.decision == drawing.decision:
                return None
            now = f"is lost ({reading.reason})" if reading.decision is None else f"reads {reading.decision!r}"
            message = f"The decision is {drawing.decision!r}, but in an image that looks the same it {now}."
            return Failure("visible", message, seed, drawing.decision, reading.decision, png=picture.png())

        failures = [failure for failure in self._oracles.map(read, list(agreed), step=0.5) if failure]
        self._tried += len(agreed)
        self._missed += len(failures)
        self._failures = (self._failures + failures)[:KEPT_FAILURES]

    def check(self) -> Check:
        if not self._tried:
            return Check("visible", "not_run", "The programs agree on no scene.")
        kept = self._tried - self._missed
        detail = (
            f"{kept} of {self._tried} scenes still agree once colours that look the same are merged and any "
            "noise is stirred."
        )
        if kept < _MIN_AGREEMENT * self._tried:
            return failed(
                "visible",
                f"The answer lies in differences that no eye can see: only {detail} {_ADVICE}",
                self._failures,
            )
        return Check("visible", "pass", detail)


@dataclass(frozen=True, eq=False)
class Runs:
    """A picture as runs of one colour, which makes a drawing a hundred times shorter to sort."""

    width: int
    height: int
    colours: Colours  # distinct, in order
    which: NDArray[np.intp]  # each run's place in `colours`
    lengths: NDArray[np.intp]

    @classmethod
    def of(cls, picture: Picture) -> "Runs":
        # Read four bytes at every third, and drop the one that belongs to the next pixel.
        count = picture.width * picture.height
        packed = np.ndarray(count, "<u4", picture.rgb + b"\0", strides=(3,)) & np.uint32(0xFFFFFF)
        starts = np.concatenate(([0], np.flatnonzero(packed[1:] != packed[:-1]) + 1))
        colours, which = np.unique(packed[starts], return_inverse=True)
        return cls(picture.width, picture.height, colours, which, np.diff(starts, append=count))

    def paint(self, palette: tuple[Colours, Colours]) -> Picture:
        originals, merged = palette
        rgb = _channels(merged[np.searchsorted(originals, self.colours)])
        return Picture(self.width, self.height, np.repeat(rgb[self.which], self.lengths, axis=0).tobytes())


def _as_seen(pictures: Iterable[Runs]) -> tuple[Colours, Colours]:
    """Every colour, and what it becomes: the commonest in its buckets, or a commoner one that looks the same."""
    originals, counts = _counted(pictures)
    becomes = _by_buckets(originals, counts)
    totals = np.bincount(becomes, counts, len(originals))
    common = np.argsort(-totals, kind="stable")[: min(_COMMONEST, np.count_nonzero(totals))]
    lab, joins = _lab(originals[common]), np.arange(len(originals))
    for rank, colour in enumerate(common):
        alike = np.linalg.norm(lab - lab[rank], axis=1) < _JUST_NOTICEABLE
        joins[colour] = common[
            np.argmax(alike & (joins[common] == common))
        ]  # itself, if no commoner is alike
    return originals, originals[joins[becomes]]


def _counted(pictures: Iterable[Runs]) -> tuple[Colours, NDArray[Any]]:
    originals: Colours = np.empty(0, np.uint32)
    counts: NDArray[Any] = np.empty(0)
    for runs in pictures:
        originals, place = np.unique(np.concatenate([originals, runs.colours]), return_inverse=True)
        counts = np.bincount(place, np.concatenate([counts, np.bincount(runs.which, runs.lengths)]))
    return originals, counts


def _by_buckets(originals: Colours, counts: NDArray[Any]) -> NDArray[np.intp]:
    rgb = _channels(originals).astype(np.int32)
    becomes = np.arange(len(originals))
    for shift in (0, 2):
        buckets = (rgb + shift) // 4 @ np.array([_BUCKETS**2, _BUCKETS, 1])
        rarest_first = np.argsort(np.bincount(becomes, counts, len(originals)), kind="stable")
        top_rank = np.zeros(_BUCKETS**3, np.intp)
        np.maximum.at(top_rank, buckets[rarest_first], np.arange(len(originals)))
        becomes = rarest_first[top_rank[buckets[becomes]]]
    return becomes


def _lab(colours: Colours) -> NDArray[np.float32]:
    import cv2  # noqa: PLC0415 (slow to import, and the catalogue loads this module at every start)

    return np.asarray(
        cv2.cvtColor(_channels(colours)[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0], np.float32
    )


def _channels(colours: Colours) -> NDArray[np.uint8]:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
