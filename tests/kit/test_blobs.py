import numpy as np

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
