"""Random forests on a graph, and what a set of links joins up. A node is any hashable value."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def neighbours_of(links: Iterable[Sequence[Node]]) -> dict[Node, list[Node]]:
    """Each linked node with the nodes at the other ends of its links."""
    neighbours = defaultdict(list)
    for first, second in links:
        neighbours[first].append(second)
        neighbours[second].append(first)
    return dict(neighbours)


def groups(links: Iterable[Sequence[Node]]) -> list[list[Node]]:
    """The linked nodes, gathered into the groups that chains of links connect."""
    unseen = neighbours_of(links)
    found = []
    while unseen:
        first, frontier = unseen.popitem()
        group = [first]
        while frontier:
            node = frontier.pop()
            if node in unseen:
                group.append(node)
                frontier += unseen.pop(node)
        found.append(group)
    return found


def grow_forest(
    rng: random.Random, neighbours: Mapping[Node, Sequence[Node]], roots: Sequence[Node], winding: float
) -> list[list[tuple[Node, Node]]]:
    """A tree from each root, as (parent, child) links. The trees take turns until no node is left in reach.

    `winding` is the chance of growing from the newest node: 1 gives long snakes and 0 gives round bushes.
    """
    taken = set(roots)
    tips = [[root] for root in roots]
    trees: list[list[tuple[Node, Node]]] = [[] for _ in roots]
    while any(tips):
        for tree, live in zip(trees, tips, strict=True):
            if live and rng.random() >= winding:
                live.append(live.pop(rng.randrange(len(live))))
            while live and taken.issuperset(neighbours[live[-1]]):
                live.pop()
            if live:
                child = rng.choice([node for node in neighbours[live[-1]] if node not in taken])
                tree.append((live[-1], child))
                taken.add(child)
                live.append(child)
    return trees


def trails(links: Iterable[Sequence[Node]]) -> list[list[Node]]:
    """The links strung into paths that stop at forks and loose ends. A ring ends with its first node."""
    unused = neighbours_of(links)
    stops = {node for node, others in unused.items() if len(others) != 2}
    found = []
    for start in sorted(unused, key=lambda node: node not in stops):
        while unused[start]:
            trail = [start]
            while unused[trail[-1]] and (len(trail) == 1 or trail[-1] not in stops):
                trail.append(unused[trail[-1]].pop())
                unused[trail[-1]].remove(trail[-2])
            found.append(trail)
    return found
