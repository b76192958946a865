"""Two signals, wrapped over several lines and cut into lettered segments; a few gain or lose a peak."""

from typing import Any

import cv2
import numpy as np
from PIL import Image

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.panels import page
from pixelproof.kit.palette import BLUE, WHITE

LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O look like digits
WIDTH, MARGIN, GUTTER, TITLE, LINE = 1024, 16, 6, 50, 134
AMPLITUDE = 32
PROMINENCE = 26  # the least height, in pixels, of a peak that one signal has and the other lacks
# Segments on a line, lines, knots in a segment, and the most segments that differ.
LEVELS = {1: (3, 2, 7, 2), 2: (5, 2, 8, 3), 3: (5, 3, 10, 4), 4: (7, 3, 11, 5), 5: (8, 3, 12, 6)}


def sample_scene(seed: int, difficulty: int = 4) -> dict[str, Any]:
    rng = np.random.default_rng([seed, difficulty, *b"spot_the_signal_diff"])
    across, lines, knots, most = LEVELS[difficulty]
    count, changed = across * lines, seed % (most + 1)
    for _ in range(200):
        first = rng.integers(-AMPLITUDE, AMPLITUDE + 1, (count, knots)).tolist()
        peaks = {segment: peak for segment in range(count) if (peak := _peaks(first[segment]))}
        if len(peaks) >= changed:
            signals = [first, list(first)]
            for segment in rng.permutation(list(peaks))[:changed].tolist():
                signals[rng.integers(2)][segment] = _flattened(first[segment], rng.choice(peaks[segment]))
            return {"across": across, "letters": LETTERS[:count], "signals": signals}
    raise ValueError("No signal has enough clear peaks.")


def _peaks(heights: list[int]) -> list[int]:
    """The knots that stand out in the middle of a W or an M, so that flattening one removes a whole peak."""
    found = []
    for knot in range(2, len(heights) - 2):
        before, left, middle, right, after = heights[knot - 2 : knot + 3]
        up = 1 if middle > left else -1
        stands_out = min(up * (middle - left), up * (middle - right)) >= PROMINENCE
        if stands_out and min(up * (before - left), up * (after - right)) > 0:
            found.append(knot)
    return found


def _flattened(heights: list[int], knot: int) -> list[int]:
    return [*heights[:knot], (heights[knot - 1] + heights[knot + 1]) // 2, *heights[knot + 1 :]]


def render(scene: dict[str, Any]) -> Image.Image:
    block = TITLE + LINE * -(-len(scene["letters"]) // scene["across"])
    canvas = page(WIDTH, 2 * block + MARGIN)
    for index, signal in enumerate(scene["signals"]):
        canvas.text((WIDTH / 2, index * block + TITLE / 2 + 2), f"Signal {index + 1}", size=26)
        _draw_signal(canvas, signal, scene["letters"], scene["across"], index * block + TITLE)
    return canvas.image()


def _draw_signal(canvas: Canvas, signal: list[list[int]], letters: str, across: int, start: int) -> None:
    pitch = (WIDTH - 2 * MARGIN + GUTTER) // across
    width = pitch - GUTTER
    knots = np.array(signal, np.float32).reshape(1, -1)
    # A cubic resize joins the knots smoothly; each moves the curve only as far as its second neighbours.
    samples = width // 2
    heights = cv2.resize(knots, (len(signal) * samples, 1), interpolation=cv2.INTER_CUBIC).reshape(
        -1, samples
    )
    for segment, letter in enumerate(letters):
        left, top = MARGIN + segment % across * pitch, start + segment // across * LINE
        canvas.box(left, top, left + width, top + LINE - GUTTER, WHITE)
        canvas.text((left + 17, top + 16), letter, size=22)
        xs = np.linspace(left + 2, left + width - 2, samples)
        canvas.line(np.column_stack([xs, top + 74 - heights[segment]]), BLUE, width=3)


def analytic_gold(scene: dict[str, Any]) -> str:
    segments = zip(scene["letters"], *scene["signals"], strict=True)
    return ", ".join(sorted(letter for letter, first, second in segments if first != second)) or "none"
