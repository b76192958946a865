import cv2
import numpy as np
import pytest

from pixelproof.kit.see.blobs import blobs


def mask(*rows):
    return np.array([[mark == "#" for mark in row] for row in rows])


def test_a_blob_knows_its_place_and_size():
    whole = mask(".....", "..###", "..###")
    (blob,) = blobs(whole, min_area=1)
    assert (blob.left, blob.top, blob.width, blob.height, blob.area) == (2, 1, 3, 2, 6)
    assert blob.centre == (3, 1.5)
    assert np.array_equal(whole[blob.window], blob.mask)


def test_a_blobs_mask_leaves_out_a_neighbour_within_its_bounds():
    corner = max(blobs(mask("#.#", "#..", "###"), min_area=1), key=lambda blob: blob.area)
    assert np.array_equal(corner.mask, mask("#..", "#..", "###"))


def test_pixels_that_meet_at_a_corner_join_unless_told_otherwise():
    assert len(blobs(mask("#.", ".#"), min_area=1)) == 1
    assert len(blobs(mask("#.", ".#"), min_area=1, diagonal=False)) == 2


def test_specks_are_dropped():
    assert [blob.area for blob in blobs(mask("##.###"), min_area=3)] == [3]
    assert blobs(mask("...")) == []


@pytest.mark.parametrize("diagonal", [True, False])
def test_blobs_are_opencvs_parts_of_the_whole_mask_in_its_order(diagonal):
    rng = np.random.default_rng(0)
    for _ in range(200):
        margins = rng.integers(0, 40, (2, 2))
        whole = np.pad(rng.random(rng.integers(1, 60, 2)) < rng.uniform(0, 0.5), margins)
        _, _, stats, centres = cv2.connectedComponentsWithStats(
            whole.astype(np.uint8), connectivity=8 if diagonal else 4
        )
        found = blobs(whole, min_area=1, diagonal=diagonal)
        assert [[b.left, b.top, b.width, b.height, b.area] for b in found] == stats[1:].tolist()
        assert [list(blob.centre) for blob in found] == centres[1:].tolist()
