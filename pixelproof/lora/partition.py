"""Divides instances into training, validation and test, so that no world and no image is on both sides."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pixelproof.errors import InputError
from pixelproof.lora.design import Design


class Candidate(NamedTuple):
    id: int
    key: str  # names alone seed every choice, so a split is the same in any database
    world: str
    pixels: tuple[
        str, ...
    ]  # a hash of each image as decoded, whatever its format; without one, of the question
    scene: str = ""
    profile: str = ""
    experiment: str = ""


@dataclass(frozen=True)
class Partition:
    label: str  # what is held out
    repeat: int  # from 0
    train: list[Candidate]
    validation: list[Candidate]
    test: list[Candidate]
    left_out: dict[str, str]  # key to reason


def partitions(
    candidates: Sequence[Candidate], design: Design, *, noun: str, benchmark_pixels: Collection[str] = ()
) -> Iterator[Partition]:
    """`noun` is the dataset's word for a world or task."""
    if design.train_experiment:
        _require(design.train_experiment, {each.experiment for each in candidates}, "experiment")
    for label, repeat, is_held in _holdings(candidates, design, noun):
        seed, held = f"{design.seed} {repeat}", list(filter(is_held, candidates))
        worlds, pixels = {each.world for each in held}, {image for each in held for image in each.pixels}
        rest, left_out = [], {}
        for each in candidates:
            if is_held(each):
                continue
            if design.train_experiment not in ("", each.experiment):
                left_out[each.key] = "it is of another experiment"
            elif each.world in worlds:
                left_out[each.key] = f"its {noun} is also held out"
            elif not pixels.isdisjoint(each.pixels):
                left_out[each.key] = "its image is also held out"
            elif any(image in benchmark_pixels for image in each.pixels):
                left_out[each.key] = "its image is also in a benchmark"
            else:
                rest.append(each)
        if not rest:
            causes = "".join(f" {count:,}: {why}." for why, count in Counter(left_out.values()).items())
            raise InputError(f"Nothing is left to train on ({label}).{causes}")
        rest = _capped(rest, design.train_per_world, seed, left_out, noun)
        test = _capped(
            held, design.test_per_world, str(design.seed), left_out, noun
        )  # the same in every repeat
        yield Partition(label, repeat, *_with_validation(rest, design.validation, seed), test, left_out)


def _holdings(
    candidates: Sequence[Candidate], design: Design, noun: str
) -> Iterator[tuple[str, int, Callable[[Candidate], bool]]]:
    def having(field: str, values: Collection[str]) -> Callable[[Candidate], bool]:
        return lambda each: getattr(each, field) in values

    repeats = range(design.repeats)
    if design.held_out == "worlds":
        for repeat, worlds in enumerate(_draw_worlds({each.world for each in candidates}, design, noun)):
            yield f"held-out {noun}s", repeat, having("world", worlds)
    elif design.held_out == "profile":
        known = {each.profile for each in candidates}
        if not (profiles := list(dict.fromkeys(design.hold_out_profiles)) or sorted(known - {""})):
            raise InputError("No usable instance has a profile.")
        for profile in profiles:
            _require(profile, known, "profile")
        yield from ((name, repeat, having("profile", {name})) for name in profiles for repeat in repeats)
    elif design.held_out == "experiment":
        _require(design.test_experiment, {each.experiment for each in candidates}, "experiment")
        label = f"{design.train_experiment or 'the rest'} to {design.test_experiment}"
        yield from ((label, repeat, having("experiment", {design.test_experiment})) for repeat in repeats)
    else:
        yield from (("nothing held out", repeat, having("world", ())) for repeat in repeats)


def _draw_worlds(worlds: set[str], design: Design, noun: str) -> Iterator[set[str]]:
    """No world is held out again before every other has been."""
    if design.hold_out_worlds >= len(worlds):
        raise InputError(
            f"Holding out {design.hold_out_worlds:,} of {len(worlds):,} usable {noun}s leaves none to train on."
        )
    times: Counter[str] = Counter()
    for repeat in range(design.repeats):
        order = sorted((times[world], _lot(f"{design.seed} {repeat}", world), world) for world in worlds)
        times.update(drawn := {world for *_, world in order[: design.hold_out_worlds]})
        yield drawn


def _capped(
    candidates: list[Candidate], most: int, seed: str, left_out: dict[str, str], noun: str
) -> list[Candidate]:
    """A second question on an image is taken only when a world has no more images."""
    if not most:
        return candidates
    seen: Counter[tuple[str, str]] = Counter()
    worlds = defaultdict(list)
    for each in sorted(candidates, key=lambda each: _lot(seed, each.key)):
        seen[each.world, each.pixels[0]] += 1
        worlds[each.world].append((seen[each.world, each.pixels[0]], each.key))
    for ranked in worlds.values():
        surplus = sorted(ranked, key=lambda pair: pair[0])[most:]
        left_out |= {key: f"over the limit for a {noun}" for _, key in surplus}
    return [each for each in candidates if each.key not in left_out]


def _with_validation(
    rest: list[Candidate], share: float, seed: str
) -> tuple[list[Candidate], list[Candidate]]:
    """Instances that share an image or a scene stay together."""
    parents = {image: image for each in rest for image in each.pixels}

    def root(pixels: str) -> str:
        while parents[pixels] != pixels:
            parents[pixels] = parents[parents[pixels]]
            pixels = parents[pixels]
        return pixels

    scenes: dict[tuple[str, str], str] = {}
    for each in rest:
        first = each.pixels[0]
        of_scene = [scenes.setdefault((each.world, each.scene), first)] if each.scene else []
        for other in (*each.pixels, *of_scene):
            low, high = sorted(map(root, (first, other)))
            parents[high] = low
    units = sorted(set(map(root, list(parents))), key=lambda unit: _lot(seed, unit))
    chosen = set(units[: min(len(units) - 1, max(1, round(share * len(units)))) if share else 0])
    return (
        [each for each in rest if root(each.pixels[0]) not in chosen],
        [each for each in rest if root(each.pixels[0]) in chosen],
    )


def _lot(seed: str, name: str) -> bytes:
    return hashlib.sha256(f"{seed} {name}".encode()).digest()


def _require(name: str, known: set[str], what: str) -> None:
    if not name or name not in known:
        others = ", ".join(sorted(known - {""})[:20]) or "none"
        raise InputError(f"No usable instance is of the {what} {name!r}. There are: {others}.")
