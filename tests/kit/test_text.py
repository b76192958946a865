import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.text import DIGITS, LETTERS, read_label


def seen(canvas):
    return ink(pixels_of(canvas.image()), tolerance=120)


def printed(text, size, shift=0):
    canvas = Canvas(200, 80)
    canvas.text((100 + shift, 40 + shift), text, size)
    return seen(canvas)


@pytest.mark.parametrize("alphabet", [LETTERS, DIGITS])
@pytest.mark.parametrize("size", [20, 23, 30, 48])
@pytest.mark.parametrize("shift", [0, 0.5])
def test_every_character_reads_back(alphabet, size, shift):
    assert "".join(read_label(printed(char, size, shift), alphabet) for char in alphabet) == alphabet


def test_a_label_reads_from_left_to_right():
    assert read_label(printed("1907", 24), DIGITS) == "1907"


def test_a_character_outside_the_alphabet_is_declined():
    with pytest.raises(ValueError, match="none of the characters"):
        read_label(printed("X", 30), "ABC")


def test_a_blot_is_no_letter():
    canvas = Canvas(60, 60)
    canvas.disc((30, 30), 12, (0, 0, 0))
    with pytest.raises(ValueError, match="none of the characters"):
        read_label(seen(canvas))


def test_an_empty_mask_is_declined():
    with pytest.raises(ValueError, match="no label"):
        read_label(seen(Canvas(60, 60)))
