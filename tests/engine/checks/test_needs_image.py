import random

import pytest

from pixelproof.engine.checks.needs_image import _Case, _judge, _parts
from pixelproof.engine.questions import Family

NAMES = [f"{first}{second}" for first in "BCDFGHJKLM" for second in ("a", "ee", "ilo", "oona")]
YES_NO = ("yes", "no")


def judged(make):
    """`make` takes a generator and four names, and gives fields, options and the answer."""
    rng = random.Random(0)
    drawn = [make(rng, rng.sample(NAMES, 4)) for _ in range(384)]
    cases = [_Case(_parts(fields), tuple(options), answer) for fields, options, answer in drawn]
    return _judge(Family("f", "", (), ""), cases)[1].status


def shuffled(rng, options):
    return rng.sample(list(options), len(options))


def between(rng, names):
    value = rng.randrange(50, 900)
    return {}, shuffled(rng, [str(value + step) for step in (-10, 0, 10)]), str(value)


def product(rng, names):
    a, b = rng.randrange(90), rng.randrange(90)
    return {"a": str(a), "b": str(b)}, (), str(a * b + a)


def threshold(rng, names):
    value = rng.randrange(10**6)
    return {"limit": str(value)}, YES_NO, YES_NO[value > 600_000]


LEAKS = {
    "a name decides": lambda rng, n: ({"a": n[0]}, YES_NO, YES_NO[NAMES.index(n[0]) % 3 == 0]),
    "the first option": lambda rng, n: ({}, n, n[0]),
    "the longest option": lambda rng, n: ({}, shuffled(rng, [*n[1:], "Very " + n[0]]), "Very " + n[0]),
    "options that are never right": lambda rng, n: (
        {},
        shuffled(rng, [right := rng.choice(NAMES[::3]), *rng.sample(NAMES[1::3], 3)]),
        right,
    ),
    "the order of two names": lambda rng, n: ({"a": n[0], "b": n[1]}, YES_NO, YES_NO[n[0] < n[1]]),
    "a hint": lambda rng, n: ({"hint": f"near {(v := rng.randrange(10**6))} or so"}, (), str(v)),
    "the middle number": between,
    "arithmetic": product,
    "a threshold": threshold,
}
HONEST = {
    "shuffled names": lambda rng, n: ({"names": tuple(n)}, n, rng.choice(n)),
    "one of two, asked openly": lambda rng, n: ({"a": n[0], "b": n[1]}, (), rng.choice(n[:2])),
    "a count": lambda rng, n: ({"a": n[0], "n": str(rng.randrange(9))}, (), str(rng.randrange(5))),
}


@pytest.mark.parametrize("make", LEAKS.values(), ids=LEAKS)
def test_an_answer_that_follows_from_the_text_fails(make):
    assert judged(make) == "fail"


@pytest.mark.parametrize("make", HONEST.values(), ids=HONEST)
def test_an_answer_that_does_not_passes(make):
    assert judged(make) == "pass"


def test_a_leaning_warns():
    assert judged(lambda rng, n: ({}, n, n[0] if rng.random() < 0.5 else rng.choice(n))) == "warn"


@pytest.mark.parametrize(
    ("code", "oracle", "message"),
    [
        ("2 * (seed * 7919 % 10007) + seed % 2", "", "last character of {code}"),
        (
            "next(n for n in range(seed * 7919, 10**15) if n.bit_count() % 2 == seed % 2)",
            "def decision_from_image(image, question): return ('left', 'right')[int(question[:-1]).bit_count() % 2]",
            "the inverse program still gives",
        ),
    ],
)
def test_verify_refuses_such_a_world_whether_or_not_its_inverse_looks(checks, code, oracle, message):
    renderer = f"""
        def sample_scene(seed): return {{**honest_sample(seed), "code": {code}}}
        def question_fields(scene): return {{"code": scene["code"]}}
    """
    found = checks(renderer=renderer, oracle=oracle, prompts="PROMPT_FAMILIES['side'] = '{code}?'")
    assert (found["agreement"].status, found["needs_image"].status) == ("pass", "fail")
    assert message in found["needs_image"].detail
