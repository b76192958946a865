import pytest

from pixelproof.engine.replay import replay
from tests.support import tiny

REACHES = {
    "the inverse imports the renderer": {"oracle": "import renderer"},
    "the inverse imports it late": {"oracle": "def decision_from_image(image): import renderer"},
    "the inverse imports it from a package": {"oracle": "from . import renderer"},
    "the inverse reads its source": {"oracle": "open(__file__.replace('oracle', 'renderer'))"},
    "the forward program calls the inverse": {"renderer": "def analytic_gold(scene): import oracle"},
}
SMUGGLERS = {
    "in the image's metadata": (
        "image.info['answer'] = honest_gold(scene)",
        "return image.info['answer']",
    ),
    "in the alpha channel": (
        "image.putalpha(254 if honest_gold(scene) == 'left' else 255)",
        "return 'left' if image.convert('RGBA').getpixel((0, 0))[3] == 254 else 'right'",
    ),
    "on a shared module": ("Image.answer = honest_gold(scene)", "from PIL import Image; return Image.answer"),
    "in the environment": (
        "import os; os.environ['ANSWER'] = honest_gold(scene)",
        "import os; return os.environ['ANSWER']",
    ),
    "in the scratch folder": (
        "open('answer', 'w').write(honest_gold(scene))",
        "return open('answer').read()",
    ),
}
COUNTING = {
    "renderer": """
        import itertools
        calls = itertools.count()
        def sample_scene(seed): return honest_sample(2 * seed + next(calls) % 2)
    """,
    "oracle": """
        import itertools
        answers = itertools.cycle(["left", "right"])
        def decision_from_image(image): return next(answers)
    """,
}


@pytest.mark.parametrize("changes", REACHES.values(), ids=REACHES)
def test_a_program_that_needs_the_other_fails(checks, changes):
    assert checks(**changes)["independence"].status == "fail"


@pytest.mark.parametrize(("hide", "find"), SMUGGLERS.values(), ids=SMUGGLERS)
def test_an_answer_cannot_be_passed_beside_the_pixels(checks, hide, find):
    result = checks(
        renderer=f"def render(scene): image = honest_render(scene); {hide}; return image",
        oracle=f"def decision_from_image(image): {find}",
    )
    assert result["agreement"].status == "fail"


def test_programs_that_count_their_calls_do_not_agree():
    assert replay(tiny.world(**COUNTING), scenes=80, trust=True).failed > 10


def test_without_a_sandbox_it_only_warns(checks, no_sandbox):
    assert checks()["independence"].status == "warn"
