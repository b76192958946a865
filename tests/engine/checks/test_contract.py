import pytest

from pixelproof.engine.source import WorldSource
from pixelproof.engine.verify import verify
from tests.support import tiny

OPEN = "def candidates_for(family): return ()"
BREACHES = {
    "no forward program": ({"renderer": "del analytic_gold"}, "renderer.py does not define analytic_gold"),
    "no inverse program": ({"oracle": "del decision_from_image"}, "does not define decision_from_image"),
    "a syntax error": ({"oracle": "def broken(:"}, "oracle.py: SyntaxError"),
    "an exit on import": ({"prompts": "raise SystemExit(0)"}, "SystemExit"),
    "a library that worlds do not have": ({"renderer": "import django"}, "No module named 'django'"),
    "a scene that is a list": ({"renderer": "def sample_scene(seed): return [seed]"}, "must be a dict"),
    "a set in the scene": ({"renderer": "def sample_scene(seed): return {'a': {1}}"}, "not JSON"),
    "NaN in the scene": ({"renderer": "def sample_scene(seed): return {'a': float('nan')}"}, "not JSON"),
    "a huge scene": ({"renderer": "def sample_scene(seed): return {'a': 'x' * 2**21}"}, "over the limit"),
    "no image": ({"renderer": "def render(scene): return b''"}, "not a PIL image"),
    "a huge image": ({"renderer": "def render(scene): return Image.new('1', (3000, 3000))"}, "3000 x 3000"),
    "an empty image": ({"renderer": "def render(scene): return Image.new('RGB', (0, 9))"}, "0 x 9"),
    "a number for a decision": ({"renderer": "def analytic_gold(scene): return 3"}, "not a string"),
    "an escape in a decision": ({"renderer": r"def analytic_gold(scene): return '\x1b[2J'"}, "printable"),
    "an answer outside the options": ({"prompts": "def correct_answer(f, d): return 'up'"}, "not among its"),
    "a repeated option": ({"prompts": "def candidates_for(f): return ['left'] * 2"}, "an option twice"),
    "no families": ({"prompts": "PROMPT_FAMILIES = {}"}, "is empty"),
    "no question": ({"prompts": "PROMPT_FAMILIES = {'side': ' '}"}, "has no question"),
    "an unknown decision": ({"prompts": "def correct_answer(f, d): return {}[d]"}, "prompts.py: KeyError"),
    "a choice without options": (
        {"prompts": OPEN, "toml": "pixelproof.answer_kind = 'choice'"},
        "no options",
    ),
    "a word for an integer": (
        {"prompts": OPEN, "toml": "pixelproof.answer_kind = 'integer'"},
        "kind integer",
    ),
    "difficulties that it ignores": ({"toml": "pixelproof.difficulties = [1, 2]"}, "takes no `difficulty`"),
}


@pytest.mark.parametrize(("changes", "message"), BREACHES.values(), ids=BREACHES)
def test_a_breach_fails_the_contract_and_is_named(checks, changes, message):
    contract = checks(**changes)["contract"]
    assert contract.status == "fail"
    assert message in contract.detail


def test_a_missing_file_fails_and_no_other_check_reads_pass():
    files = tiny.files()
    del files["oracle.py"]
    contract, *others = verify(WorldSource.from_files("tiny", files), trust=True).checks
    assert (contract.status, contract.detail) == ("fail", "oracle.py is missing.")
    assert [check.status for check in others] == ["not_run"] * 10


def test_an_error_comes_with_its_seed_and_only_the_authors_traceback(checks):
    renderer = """
        def sample_scene(seed):
            return {"spare": 1 / (seed - 2030), **honest_sample(seed)}
    """
    (failure,) = checks(renderer=renderer)["contract"].failures
    assert failure.seed == 2030
    assert 'File "renderer.py", line' in failure.traceback
    assert "1 / (seed - 2030)" in failure.traceback
    assert "pixelproof" not in failure.traceback


def test_importing_a_helper_file_says_what_to_do_instead(checks):
    contract = checks(renderer="import shapes")["contract"]
    assert contract.status == "fail"
    assert "'shapes'" in contract.detail
    assert "copy what each module needs" in contract.detail
