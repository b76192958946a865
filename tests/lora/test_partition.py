from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelproof.errors import InputError
from pixelproof.lora.balance import Balancer
from pixelproof.lora.design import Design
from pixelproof.lora.partition import Candidate, partitions


def grid(worlds=8, each=5):
    return [
        Candidate(
            world * each + i,
            f"{world}-{i}",
            f"w{world}",
            (f"image {world}-{i}",),
            "",
            f"p{world % 2}",
            f"e{world % 3}",
        )
        for world in range(worlds)
        for i in range(each)
    ]


def values(candidates, field):
    return {getattr(each, field) for each in candidates}


def only(candidates, **design):
    (partition,) = partitions(candidates, Design(**design), noun="world")
    return partition


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            *(st.sampled_from(pool) for pool in ("abcde", "0123456789ABCDEF", ["", "s", "t"], "pq", "xy"))
        ),
        min_size=2,
        max_size=40,
    ),
    st.sampled_from([{"hold_out_worlds": 1, "repeats": 3}, {"each_profile": True}, {"test_experiment": "x"}]),
    st.sampled_from([0, 2]),
)
def test_no_world_and_no_image_is_on_both_sides_and_every_instance_is_accounted_for(rows, design, cap):
    candidates = [
        Candidate(i, str(i), world, (image,), *rest) for i, (world, image, *rest) in enumerate(rows)
    ]
    try:
        found = list(
            partitions(
                candidates,
                Design(**design, validation=0.3, train_per_world=cap, test_per_world=cap),
                noun="world",
            )
        )
    except InputError:
        return
    for each in found:
        assert each.train and each.test
        assert not values(each.train + each.validation, "world") & values(each.test, "world")
        assert not values(each.train + each.validation, "pixels") & values(each.test, "pixels")
        assert not values(each.train, "pixels") & values(each.validation, "pixels")
        scenes = [{(c.world, c.scene) for c in side if c.scene} for side in (each.train, each.validation)]
        assert not scenes[0] & scenes[1]
        placed = [c.key for c in each.train + each.validation + each.test] + list(each.left_out)
        assert sorted(placed) == sorted(values(candidates, "key"))


def test_splits_hold_out_every_world_once_before_any_twice():
    held = [
        values(each.test, "world")
        for each in partitions(grid(), Design(hold_out_worlds=3, repeats=4), noun="world")
    ]
    assert [len(each) for each in held] == [3] * 4
    assert Counter(Counter(world for each in held for world in each).values()) == {1: 4, 2: 4}


def test_the_seed_alone_decides_a_split():
    first, again = only(grid(), hold_out_worlds=3), only(grid()[::-1], hold_out_worlds=3)
    assert (set(first.test), set(first.validation)) == (set(again.test), set(again.validation))
    assert set(first.test) != set(only(grid(), hold_out_worlds=3, seed=1).test)


def test_the_validation_share_is_taken_from_the_training_side():
    found = only(grid(), hold_out_profiles=["p1"], validation=0.25)
    assert (len(found.train), len(found.validation), values(found.test, "profile")) == (15, 5, {"p1"})
    assert only(grid(), hold_out_profiles=["p1"], validation=0).validation == []


def test_one_experiment_is_set_against_another():
    found = only(grid(), train_experiment="e0", test_experiment="e1")
    assert (values(found.train, "experiment"), values(found.test, "experiment")) == ({"e0"}, {"e1"})
    assert Counter(found.left_out.values()) == {"it is of another experiment": 10}


def test_an_image_of_a_benchmark_is_not_trained_on():
    (found,) = partitions(grid(), Design(), noun="world", benchmark_pixels={"image 0-0"})
    assert found.left_out == {"0-0": "its image is also in a benchmark"}


def test_a_limit_takes_new_images_before_second_questions():
    twice = [Candidate(i, str(i), "w", (f"image {i % 4}",)) for i in range(12)]
    assert len(values(only(twice, train_per_world=4, validation=0).train, "pixels")) == 4


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"hold_out_worlds": 8}, "8 of 8 usable worlds leaves none"),
        ({"hold_out_profiles": ["p9"]}, "'p9'. There are: p0, p1"),
        ({"test_experiment": "e0", "train_experiment": "e9"}, "'e9'. There are: e0, e1, e2"),
        ({"test_experiment": "e0", "train_experiment": "e0"}, "both sides"),
        ({"hold_out_worlds": 1, "each_profile": True}, "only one"),
        ({"validation": float("nan")}, "--validation must be a number"),
    ],
)
def test_an_impossible_design_is_refused(design, message):
    with pytest.raises(InputError, match=message):
        only(grid(), **design)


def test_balancing_evens_out_positions_in_each_world_and_over_all():
    balancer, options = Balancer("0"), ("one", "two", "three", "four")
    arranged = [(world, balancer.arrange(world, options, "one")) for world in "abcdef" for _ in range(6)]
    assert all(sorted(each) == sorted(options) for _, each in arranged)
    assert Counter(each.index("one") for _, each in arranged) == dict.fromkeys(range(4), 9)
    assert set(Counter((world, each.index("one")) for world, each in arranged).values()) == {1, 2}


@pytest.mark.parametrize("last", ["None of the above", "Both A and B"])
def test_options_that_refer_to_each_other_keep_their_order(last):
    balancer = Balancer("0")
    assert {balancer.arrange("w", ("x", "y", last), "x") for _ in range(3)} == {("x", "y", last)}
