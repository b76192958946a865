import pytest

from pixelproof.engine.fingerprint import take_fingerprint
from pixelproof.engine.verify import verify
from tests.support import tiny

REDRAWN = "def render(scene): return honest_render(scene).resize((65, 65))"
RECODED = "def render(scene): return honest_render(scene).convert('P')"


@pytest.fixture(scope="module")
def original():
    return verify(tiny.world(), trust=True).fingerprint


@pytest.mark.parametrize(
    ("question", "renderer", "overlap"),
    [
        ("  IS the red square left, or right,\\nof the blue one", REDRAWN, "question"),
        ("Which side is red on?", RECODED, "image"),
        ("Which side is red on?", REDRAWN, None),
    ],
)
def test_a_duplicate_repeats_a_normalised_question_or_a_decoded_image(original, question, renderer, overlap):
    other = tiny.world(prompts=f"PROMPT_FAMILIES = {{'other': '{question}'}}", renderer=renderer)
    assert take_fingerprint(other, trust=True).overlap(original) == overlap
