import numpy as np

from pixelproof.kit.draw.diagram import arc
from pixelproof.kit.proof import arrow, box, dot, furthest_apart, numbered_areas, numbered_rings, path


def test_marks_are_plain_rounded_data_whose_colours_go_round_the_palette():
    assert dot(np.array([1.234, 5]), np.int64(13), 7) == {
        "kind": "dot",
        "at": [1.2, 5],
        "colour": 1,
        "label": "7",
    }
    assert box((1, 2, 3.06, 4)) == {"kind": "box", "box": [1, 2, 3.1, 4], "colour": 0, "label": ""}


def test_a_path_keeps_its_ends_and_corners_and_little_else():
    points = path([(x, 0) for x in range(100)] + [(99, y) for y in range(1, 100)])["points"]
    assert points == [[0, 0], [99, 0], [99, 99]]


def test_a_path_that_turns_back_or_comes_full_circle_keeps_its_way():
    there_and_back = [[0, 0], [90, 0], [40, 0], [40, 50], [40, 0], [0, 0]]
    assert path(there_and_back)["points"] == there_and_back
    circle = path(arc((100, 100), 50, 0, 360))["points"]
    assert circle[0] == circle[-1] == [150, 100]


def test_an_arrows_head_opens_backwards_from_its_tip():
    *_, left, tip, right = arrow([(0, 50), (100, 50)])["points"]
    assert tip == [100, 50]
    assert left[0] == right[0] < 100
    assert left[1] + right[1] == 100


def test_rings_are_numbered_from_the_top_down():
    rings = numbered_rings([(5, 90), (50, 10)], 4)
    assert [(ring["label"], ring["at"]) for ring in rings] == [("1", [50, 10]), ("2", [5, 90])]


def test_only_areas_that_are_sealed_off_from_the_edge_are_numbered():
    paper = np.ones((100, 200), bool)
    paper[10:91, 10:190] = False
    paper[20:81, 20:81] = paper[20:, 120:180] = True
    rim, number = numbered_areas(paper)
    assert (number["at"], number["label"]) == ([50, 50], "1")
    assert all(20 < x < 80 and 20 < y < 80 for x, y in rim["points"])


def test_a_difference_is_pointed_at_whichever_figure_has_the_extra_part():
    line = [(x, 0) for x in range(200)]
    spiked = [*line, (100, 40)]
    for first, second in ((line, spiked), (spiked, line)):
        assert np.allclose(furthest_apart(first, second), (100, 40), atol=1)
