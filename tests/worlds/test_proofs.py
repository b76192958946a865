import json
import math
from itertools import pairwise

import numpy as np
import pytest

from pixelproof.engine.library import builtin_worlds
from pixelproof.engine.proofs import checked_marks
from pixelproof.kit.palette import BLACK, BLUE, ORANGE
from pixelproof.kit.see.colour import near, pixels_of
from pixelproof.kit.see.probe import label_at, share_along


def labels(marks, kind=None):
    return [mark["label"] for mark in marks if mark["label"] and kind in (None, mark["kind"])]


def counted(marks):
    numbers = sorted({int(label) for label in labels(marks) if label.isdigit()})
    assert numbers == list(range(1, len(numbers) + 1))
    return str(len(numbers))


def named(marks):
    return ", ".join(sorted(set(labels(marks)) - {"all the same"})) or "none"


def last_words(marks):
    return ", ".join(label.split()[-1] for label in labels(marks))


def last(marks):
    return labels(marks)[-1]


def direction(marks):
    (from_x, from_y), (x, y) = marks[0]["box"][:2], marks[-1]["box"][:2]
    return f"{'above' if y < from_y else 'below'} and to the {'left' if x < from_x else 'right'}"


# How to read each world's decision off its marks. The others are tested against their images below.
READERS = {
    "acute_angle": lambda marks: "yes" if int(last(marks).rstrip("°")) < 90 else "no",
    "arrow_chain": last,
    "attribute_group_counting": counted,
    "bar_chart": lambda marks: f"{labels(marks, 'path')[0][1:]}|{counted(marks)}",
    "bounded_faces_counting": counted,
    "circles_touch": lambda marks: {"gap": "apart", "overlap": "touching"}[last(marks)],
    "clock_numerals": last_words,
    "closed_ring": last,
    "color_zone_sequence": last_words,
    "constellation_match_count": counted,
    "contour_silhouette_count": counted,
    "count_among_distractors": counted,
    "counting_connected_components": counted,
    "counting_regions": counted,
    "folded_sheet": named,
    "gear_train": named,
    "hidden_letter": last,
    "line_intersections": last_words,
    "mirror_axis": last,
    "piano_keys": counted,
    "scale_reading": lambda marks: last(marks).partition("=")[2],
    "spatial_relation": direction,
    "spot_the_contour_diff": counted,
    "spot_the_field_diff": named,
    "spot_the_signal_diff": named,
    "spot_the_stroke_diff": counted,
    "strip_order": last,
    "stripe_angle": lambda marks: last(marks).rstrip("°"),
    "stroke_gesture_count": counted,
    "tangled_loops": counted,
    "token_swaps": last_words,
}


@pytest.fixture
def proved(load_world, marks_of):
    """A scene's decision, its pixels and its marks, as the engine lets them through."""

    def prove(world_id, seed, level):
        renderer = load_world(world_id).renderer
        scene = json.loads(json.dumps(renderer.sample_scene(seed, level)))
        image = renderer.render(scene)
        marks = checked_marks(json.loads(json.dumps(marks_of(world_id, scene))), *image.size)
        return renderer.analytic_gold(scene), pixels_of(image), marks

    return prove


@pytest.mark.parametrize("world", builtin_worlds(), ids=lambda world: world.id)
def test_the_marks_bear_the_answer_out_at_the_easiest_and_the_hardest_level(world, proved):
    # Seed 0 is the scene with nothing to find, in the worlds that have one.
    for seed, level in ((0, world.settings.difficulties[0]), (11, world.settings.difficulties[-1])):
        decision, _, marks = proved(world.id, seed, level)
        assert marks
        if world.id in READERS:
            assert READERS[world.id](marks) == decision


def test_the_route_through_a_maze_touches_no_wall_and_joins_the_two_letters(proved):
    decision, pixels, (route, *ends) = proved("maze", 3, 4)
    walls = near(pixels, BLACK, 100)
    assert not any(share_along(walls, *step) for step in pairwise(route["points"]))
    assert ", ".join(label_at(near(pixels, BLUE, 70), end["at"], (18, 18)) for end in ends) == decision
    assert math.dist(route["points"][0], ends[0]["at"]) == math.dist(route["points"][-1], ends[1]["at"]) == 27


def test_the_beads_are_ringed_in_order_and_their_letters_stay_in_view(proved):
    decision, pixels, marks = proved("traverse_ordering", 3, 3)
    beads = [mark["at"] for mark in marks if mark["kind"] == "ring"]
    assert ", ".join(label_at(pixels[..., 0] > 128, at, (10, 10)) for at in beads) == decision
    assert (
        min(math.dist(at, point) for at in beads for mark in marks for point in mark.get("points", ())) > 16
    )


def test_the_coloured_cords_lie_on_the_drawn_ones(proved):
    _, pixels, marks = proved("tangled_loops", 3, 3)
    x, y = np.rint([point for mark in marks for point in mark.get("points", ())]).astype(int).T
    assert near(pixels, ORANGE)[y, x].mean() > 0.9  # but for where they pass under another


def test_the_teaching_examples_proof_shares_its_mistake(marks_of):
    assert labels(marks_of("_teaching/line_slope", {"ends": [[100, 100], [300, 300]]})) == ["rising"]
