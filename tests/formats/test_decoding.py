import io

import numpy as np
import pytest
from PIL import Image

from pixelproof.errors import InputError
from pixelproof.formats.reading.decoding import Decoder, finished


def test_a_file_is_given_once_and_a_broken_one_fails_every_row():
    noise = np.random.default_rng(0).integers(0, 256, (90, 120, 3), dtype=np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), "PNG")
    with Decoder() as decoder:
        for name, data in [("whole", file.getvalue()), ("cut", file.getvalue()[:20_000])] * 2:
            decoder.begin(name, data)
        assert (decoder.take("whole").width, decoder.take("whole")) == (120, None)
        for _ in range(2):
            with pytest.raises(InputError, match="broken"):
                decoder.take("cut")


def test_rows_keep_their_order_and_those_before_a_break_still_come():
    def begun():
        yield from (lambda number=number: number for number in range(50))
        raise InputError("cut short")

    found = []
    with pytest.raises(InputError, match="cut short"):
        found.extend(finished(begun()))
    assert found == list(range(50))
