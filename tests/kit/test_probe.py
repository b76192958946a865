import numpy as np
import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.probe import label_at, only_blob, share_along
from pixelproof.kit.see.text import DIGITS


@pytest.fixture
def numbers():
    canvas = Canvas(200, 40)
    canvas.text((22, 16), "42")
    canvas.text((100, 16), "7")
    return ink(pixels_of(canvas.image()), tolerance=128)


def test_a_label_is_read_alone_even_at_the_edge(numbers):
    assert label_at(numbers, (22, 16), (30, 30), DIGITS) == "42"
    assert label_at(numbers, (100, 16), (30, 30), DIGITS) == "7"


@pytest.mark.parametrize("centre", [(170, 16), (-60, 16), (22, 400)])
def test_no_label_is_read_from_bare_paper_or_beyond_it(numbers, centre):
    with pytest.raises(ValueError, match="no label"):
        label_at(numbers, centre, (20, 20), DIGITS)


def test_only_blob_wants_exactly_one(numbers):
    assert only_blob(numbers[:, 60:], "digit").centre[0] == pytest.approx(40, abs=3)
    with pytest.raises(ValueError, match="one digit and found 3"):
        only_blob(numbers, "digit")


def test_a_line_is_off_the_mask_where_it_leaves_the_image():
    mask = np.zeros((10, 10), bool)
    mask[2, 5:] = True
    assert share_along(mask, (0, 2), (9, 2)) == 0.5
    assert share_along(mask, (-10, 2), (9, 2)) == 0.25
    assert share_along(mask, (2, 0), (2, 9)) == 0
