import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import word_on_line
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.words import find_word, words

NAMES = ["Dubai", "Dublin", "Delhi", "Lima", "Miami", "Tokyo"]


def printed(size):
    canvas = Canvas(1200, 80)
    for index, name in enumerate(NAMES):
        word_on_line(canvas, (100 + 200 * index, 40), name, size)
    return words(ink(pixels_of(canvas.image()), tolerance=120))


@pytest.mark.parametrize("size", [20, 27, 36])
def test_each_word_is_found_among_others_like_it(size):
    found = printed(size)
    assert len(found) == len(NAMES)
    assert [round(find_word(found, name).centre[0], -1) for name in NAMES] == list(range(100, 1200, 200))


def test_a_word_that_is_not_there_is_declined():
    with pytest.raises(ValueError, match="'Perth' is not there"):
        find_word(printed(20), "Perth")


def test_a_word_with_a_tail_starts_as_high_as_one_without():
    found = printed(36)
    assert abs(find_word(found, "Tokyo").top - find_word(found, "Delhi").top) <= 1
