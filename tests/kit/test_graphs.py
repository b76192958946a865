import random
from itertools import pairwise

from pixelproof.kit.draw.graphs import groups, grow_forest, neighbours_of, trails

STEPS = [((a, c), (b, c)) for a, b in pairwise(range(8)) for c in range(8)]
GRID = neighbours_of(STEPS + [(first[::-1], second[::-1]) for first, second in STEPS])


def test_groups_follow_chains_and_survive_loops():
    found = groups(["ab", "cd", "be", "ea", "ff"])
    assert sorted("".join(sorted(group)) for group in found) == ["abe", "cd", "f"]


def test_a_forest_reaches_every_node_once_from_its_own_root():
    roots = [(0, 0), (7, 7), (3, 4)]
    trees = grow_forest(random.Random(1), GRID, roots, winding=0.8)
    assert sorted(roots + [child for tree in trees for _, child in tree]) == sorted(GRID)
    for root, tree in zip(roots, trees, strict=True):
        (group,) = groups(tree)
        assert root in group
        assert all(child in GRID[parent] for parent, child in tree)


def test_a_winding_tree_has_fewer_dead_ends_than_a_bushy_one():
    def dead_ends(winding):
        (tree,) = grow_forest(random.Random(1), GRID, [(0, 0)], winding)
        return sum(len(others) == 1 for others in neighbours_of(tree).values())

    assert dead_ends(1) < dead_ends(0) / 1.5


def test_trails_stop_at_forks_and_loose_ends():
    found = ["".join(trail) for trail in trails(["ab", "bc", "cd", "ce", "ef"])]
    assert sorted(min(trail, trail[::-1]) for trail in found) == ["abc", "cd", "cef"]


def test_a_ring_is_one_trail_that_ends_where_it_starts():
    (ring,) = trails(["ab", "bc", "ca"])
    assert ring[0] == ring[-1]
    assert sorted(ring[1:]) == ["a", "b", "c"]
