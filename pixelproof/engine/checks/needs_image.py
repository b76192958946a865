"""The check that a question which its scene fills in does not give its own answer away."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pixelproof.engine.checks.outcome import Check, Seen
from pixelproof.engine.checks.spread import MAX_SHARE
from pixelproof.engine.programs import Drawing, Oracle, Renderer
from pixelproof.engine.questions import Family, Questions
from pixelproof.engine.runner import Runner
from pixelproof.engine.trials import Bench
from pixelproof.engine.wording import Fields

_SWAPS = 32
_MOST_PARTS, _MOST_COMPARED = 24, 6
_NUMBER = re.compile(r"-?\d{1,12}(\.\d{1,12})?")


@dataclass(frozen=True)
class _Case:
    """One family's question about one scene."""

    parts: dict[
        str, str
    ]  # the fields that the reader is shown, and their items and words, by a name for each
    options: tuple[str, ...]
    answer: str


def needs_image(
    runner: Runner, bench: Bench, questions: Questions, scenes: Sequence[Seen], more_seeds: Sequence[int]
) -> Check:
    """Two tests: does the inverse program follow the text alone, and could a reader learn to?"""
    if follows := _inverse_follows_the_text(runner, bench, scenes):
        return Check("needs_image", "fail", follows)

    def decide(renderer: Renderer, seed: int) -> tuple[int, str | None, Fields | None]:
        with renderer.blame(seed):
            return seed, *renderer.decide(seed, runner.difficulty)

    decided = [(scene.seed, scene.decision, scene.fields) for scene in scenes]
    decided += bench.renderers.map(decide, more_seeds, step=0)
    cases: dict[Family, list[_Case]] = defaultdict(list)
    for seed, decision, fields in decided:
        if decision is not None and fields is not None:
            for family, asked in zip(
                questions.families, questions.about(decision, seed, fields), strict=True
            ):
                shown = {name: fields[name] for name in family.wording.placeholders}
                cases[family].append(_Case(_parts(shown), asked.options, asked.answer))
    return max((_judge(family, each) for family, each in cases.items()), key=lambda pair: pair[0])[1]


def _inverse_follows_the_text(runner: Runner, bench: Bench, scenes: Sequence[Seen]) -> str:
    """Shows each question with the image of a scene that has another decision. Says so if that changes nothing."""
    pairs = [
        (scene, other)
        for index, scene in enumerate(scenes[:_SWAPS])
        if (other := next((o for o in [*scenes[index:], *scenes] if o.decision != scene.decision), None))
    ]

    def draw(renderer: Renderer, pair: tuple[Seen, Seen]) -> Drawing:
        with renderer.blame(pair[1].seed):
            return renderer.redraw(pair[1].scene_json)

    drawings = bench.renderers.map(draw, pairs, step=0)

    def keeps(oracle: Oracle, index: int) -> bool:
        scene = pairs[index][0]
        return oracle.read(drawings[index].picture, scene.seed, scene.wording).decision == scene.decision

    with runner.start(Oracle, calls=len(pairs)) as oracles:
        kept = sum(oracles.map(keeps, range(len(pairs)), step=0))
    if kept <= MAX_SHARE * len(pairs):
        return ""
    return (
        f"Shown another scene's image, the inverse program still gives the question's own decision in {kept} of "
        f"{len(pairs)} scenes, so the answer follows from the text. Ask something that only the image tells."
    )


def _judge(family: Family, cases: Sequence[_Case]) -> tuple[tuple[int, float], Check]:
    """The check for one family, after a key by which the worst sorts last."""
    chance = _chance(cases)
    accuracy, rule = max(_guesses(cases), key=lambda guess: guess[0])
    detail = (
        f"with no image, {rule} gives {accuracy:.0%} of the answers to {family.name!r}, against {chance:.0%} "
        "by chance."
    )
    advice = "Choose the question's fields and the options' order independently of the answer."
    if accuracy > MAX_SHARE >= chance:  # beyond that, `balance` names the cause
        return (2, accuracy), Check("needs_image", "fail", f"Even {detail} {advice}")
    if accuracy - chance > max(0.2, 4 * (chance * (1 - chance) / len(cases)) ** 0.5):
        return (1, accuracy), Check("needs_image", "warn", f"Even {detail} {advice}")
    return (0, accuracy - chance), Check("needs_image", "pass", f"At best, {detail}")


def _chance(cases: Sequence[_Case]) -> float:
    commonest = Counter(case.answer for case in cases).most_common(1)[0][1] / len(cases)
    if cases[0].options:
        return max(commonest, sum(1 / len(case.options) for case in cases) / len(cases))
    # An open question may list what there is to choose from, as "Which is taller, A or B?" does.
    if all(case.answer in case.parts.values() for case in cases):
        named = [name for name in cases[0].parts if any(c.parts.get(name) == c.answer for c in cases)]
        return max(commonest, 1 / max(2, len(named)))
    return commonest


def _parts(fields: Fields) -> dict[str, str]:
    parts = {
        f"{{{name}}}": value if isinstance(value, str) else ", ".join(value) for name, value in fields.items()
    }
    for name, value in fields.items():
        pieces = re.findall(r"-?\d+\.\d+|-?\w+", value) if isinstance(value, str) else value
        if list(pieces) != [value]:
            parts |= {f"part {place} of {{{name}}}": piece for place, piece in enumerate(pieces, start=1)}
    return dict(list(parts.items())[:_MOST_PARTS])


def _guesses(cases: Sequence[_Case]) -> Iterator[tuple[float, str]]:
    """The leave-one-out accuracy of each way to answer from the text, and that way in words."""
    outcomes = {name: [outcome(case) for case in cases] for name, outcome in _outcomes(cases)}
    for clue_name, clue in _clues(cases):
        clues = [clue(case) for case in cases]
        for name, values in outcomes.items():
            yield _lookup_accuracy(clues, values), f"choosing {name}{clue_name}"
    if cases[0].options:
        yield _favourite_accuracy(cases), "choosing the option that is most often right"
    yield _arithmetic_accuracy(cases), "arithmetic on the question's numbers"


def _outcomes(cases: Sequence[_Case]) -> Iterator[tuple[str, Callable[[_Case], Hashable]]]:
    """Ways to point at a case's answer. None means that this way cannot."""
    yield "an answer", lambda case: case.answer
    yield (
        "a word of the question",
        lambda c: next((n for n, part in c.parts.items() if part == c.answer), None),
    )
    if cases[0].options:
        yield "an option by its place", lambda case: case.options.index(case.answer)
        yield "the last option", lambda case: case.options[-1] == case.answer or None
        for name, key in (("order", _order), ("length", len)):
            for sign in (1, -1):
                yield (
                    f"an option by its rank in {name}",
                    lambda c, k=key, s=sign: (  # type: ignore[misc]
                        sorted(c.options, key=k)[::s].index(c.answer)
                    ),
                )


def _clues(cases: Sequence[_Case]) -> Iterator[tuple[str, Callable[[_Case], Hashable]]]:
    """What a reader might go by."""

    def of(name: str, look: Callable[[str], Hashable]) -> Callable[[_Case], Hashable]:
        return lambda case: look(case.parts.get(name, ""))

    def compared(first: str, second: str) -> Callable[[_Case], Hashable]:
        def clue(case: _Case) -> Hashable:
            one, other = (_order(case.parts.get(name, "")) for name in (first, second))
            return one < other, one == other

        return clue

    yield "", lambda case: None
    names = list(cases[0].parts)
    for name in names:
        ranked = sorted(_order(case.parts.get(name, "")) for case in cases)
        steps = ranked[:: max(1, len(ranked) // 16)]
        yield f" from {name}", of(name, str)
        yield f" from the length of {name}", of(name, len)
        yield f" from the first character of {name}", of(name, lambda part: part[:1])
        yield f" from the last character of {name}", of(name, lambda part: part[-1:])
        yield f" from how far along {name} is", of(name, lambda p, s=steps: sum(_order(p) > e for e in s))  # type: ignore[misc]
    for first, second in combinations(names[:_MOST_COMPARED], 2):
        yield f" from which of {first} and {second} sorts first", compared(first, second)
    yield " from the whole text", lambda case: tuple(case.parts.values())


def _order(text: str) -> tuple[float, str]:
    return float(text) if _NUMBER.fullmatch(text) else 0, text


def _lookup_accuracy(clues: Sequence[Hashable], outcomes: Sequence[Hashable]) -> float:
    """Each case gets the commonest outcome of the others with its clue. A tie, or no other, counts as wrong."""
    groups: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for clue, outcome in zip(clues, outcomes, strict=True):
        if outcome is not None:
            groups[clue][outcome] += 1
    right = 0
    for group in groups.values():
        first, second, *_ = [*(count for _, count in group.most_common(2)), 0]
        right += first if first - 1 > second else 0
    return right / len(clues)


def _favourite_accuracy(cases: Sequence[_Case]) -> float:
    """It finds wrong options that come from another stock than the right ones."""
    offered = Counter(option for case in cases for option in case.options)
    right = Counter(case.answer for case in cases)

    def is_favourite(case: _Case) -> bool:
        rate = {o: (right[o] - (o == case.answer) + 0.5) / offered[o] for o in case.options}
        own = rate.pop(case.answer)
        return own > max(rate.values(), default=0)

    return sum(map(is_favourite, cases)) / len(cases)


def _arithmetic_accuracy(cases: Sequence[_Case]) -> float:
    """Fits sums and products of the numbers on half of the cases, and tries that on the rest."""
    names = [n for n in cases[0].parts if all(_NUMBER.fullmatch(case.parts.get(n, "")) for case in cases)]
    if not names or not all(_NUMBER.fullmatch(case.answer) for case in cases):
        return 0
    numbers = np.array([[1, *(float(case.parts[name]) for name in names[:_MOST_COMPARED])] for case in cases])
    terms = (numbers[:, :, None] * numbers[:, None]).reshape(len(cases), -1)
    answers, half = np.array([float(case.answer) for case in cases]), len(cases) // 2
    weights = np.linalg.lstsq(terms[:half], answers[:half], rcond=None)[0]
    return float(np.isclose(terms[half:] @ weights, answers[half:], rtol=0, atol=0.01).mean())
