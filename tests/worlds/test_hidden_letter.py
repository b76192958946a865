import numpy as np
import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE


def dots_outside(bars):
    canvas = Canvas(768, 768)
    for x in range(0, 769, 16):
        for y in range(0, 769, 16):
            if not any(left < x < right and top < y < bottom for left, top, right, bottom in bars):
                canvas.disc((x, y), 3, BLUE)
    return canvas.image()


def test_two_uprights_and_a_crossbar_are_an_h(load_world):
    # Built from rectangles, without the font.
    image = dots_outside([(258, 238, 333, 530), (435, 238, 510, 530), (258, 350, 510, 406)])
    assert load_world("hidden_letter").oracle.decision_from_image(image) == "H"


def test_an_empty_bar_is_no_letter(load_world):
    with pytest.raises(ValueError, match="none of the letters"):
        load_world("hidden_letter").oracle.decision_from_image(dots_outside([(200, 340, 560, 430)]))


def test_a_u_is_open_at_the_top(load_world, both_answers):
    scene = {"letter": "U", "centre": [384, 384], "pitch": 15, "dot": 3, "scatter": 1}
    assert both_answers("hidden_letter", scene) == ("U", "U")
    # Dots reach down between its arms, and none lies in the bend below them.
    grey = np.asarray(load_world("hidden_letter").renderer.render(scene).convert("L"))
    assert grey[250:280, 360:410].min() < 200 < grey[490:520, 360:410].min()
