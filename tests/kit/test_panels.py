import numpy as np
import pytest

from pixelproof.kit.draw.panels import LEFT, RIGHT, page, paired_places, reference_page
from pixelproof.kit.palette import BLACK, BLUE
from pixelproof.kit.see.colour import pixels_of
from pixelproof.kit.see.panels import panels, two_panels


def test_panels_are_found_wherever_they_lie_and_other_marks_are_not():
    boxes = [(300, 20, 380, 120), (30, 150, 200, 280)]
    canvas = page(400, 300, boxes)
    canvas.disc((100, 200), 30, BLUE)
    canvas.disc((300, 220), 50, BLUE)
    canvas.text((120, 60), "Title", size=60)
    found = [(one.left, one.top, one.right, one.bottom) for one in panels(pixels_of(canvas.image()))]
    assert np.array(found) == pytest.approx(np.array(boxes), abs=2)


def test_the_reference_comes_first_and_holds_none_of_the_ground():
    reference, field = two_panels(pixels_of(reference_page(BLACK).image()))
    assert reference.bottom < field.top
    assert (reference.pixels == BLACK).all()


def test_an_empty_page_has_no_two_panels():
    with pytest.raises(ValueError, match="found 0"):
        two_panels(pixels_of(page(200, 200).image()))


def test_partners_lie_at_nearly_the_same_place_in_their_panels():
    places = np.array(paired_places(np.random.default_rng(0), 20, radius=50))
    offsets = np.hypot(*(places[:, 1] - RIGHT[:2] - (places[:, 0] - LEFT[:2])).T)
    assert 3 < offsets.max() <= 6.02
    assert (places[:, 0] - 50 > LEFT[:2]).all()
    assert (places[:, 1] + 50 < RIGHT[2:]).all()
