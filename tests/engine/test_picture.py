import io
import random

import pytest
from PIL import Image

from pixelproof.engine.digest import pixel_digest
from pixelproof.engine.picture import Picture


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (64, 65)])
def test_a_png_decodes_to_the_same_pixels_and_nothing_else(size):
    picture = Picture(*size, random.Random(0).randbytes(3 * size[0] * size[1]))
    Image.open(io.BytesIO(picture.png())).verify()
    image = Image.open(io.BytesIO(picture.png()))
    assert (image.mode, image.size, image.tobytes(), image.info) == ("RGB", size, picture.rgb, {})


@pytest.mark.parametrize("width", [1, 9, 43])
def test_the_digest_changes_with_any_one_byte_and_with_the_shape(width):
    flat = b"abc" * width
    changed = [Picture(width, 1, flat[:at] + b"z" + flat[at + 1 :]) for at in range(len(flat))]
    pictures = {Picture(width, 1, flat), Picture(1, width, flat), *changed}
    assert len(set(map(pixel_digest, pictures))) == len(pictures)
