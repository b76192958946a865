import base64
import json
from urllib.parse import quote

import pytest

from pixelproof.agents.running.secrets import Secrets
from pixelproof.agents.running.transcript import Transcript

KEY = 'p@ss "word"/0123456789'


@pytest.mark.parametrize(
    "form", [KEY, json.dumps(KEY)[1:-1], quote(KEY, safe=""), base64.b64encode(KEY.encode()).decode()]
)
def test_a_named_variable_is_masked_as_programs_print_it(form):
    assert Secrets({"ANYTHING": KEY}).mask(f"a {form} b") == "a [masked] b"


@pytest.mark.parametrize(
    "text",
    [
        "sk-ant-abcdefghijklmnop12",
        "Bearer abcdefghijkl12",
        "redis://:abcdefgh@host",
        "eyJabcdefgh.abcdefghi.x",
    ],
)
def test_what_is_shaped_like_a_key_is_masked_though_nobody_named_it(text):
    assert "abcdefgh" not in Secrets({}).mask(text)


def test_switches_and_ordinary_words_are_left():
    secrets = Secrets({"DEBUG": "1", "MODE": "distance", "API_KEY": "dummy"})
    assert secrets.mask("1 task-specific-instructions, dummy") == "1 task-specific-instructions, [masked]"
    assert secrets.mask_source("distance = dummy + 1") == "distance = dummy + 1"


def test_a_cut_leaves_no_part_of_a_secret():
    transcript = Transcript(Secrets({"KEY": KEY}))
    assert "p@ss" not in transcript.clean("x" * 65 + KEY + "x" * 200, longest=200)


def test_secrets_reach_neither_the_transcript_nor_the_world(play, python_agent, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "first-secret-1")
    (login := tmp_path / "auth.json").write_text('{"tokens": {"refresh_token": "second-secret-value"}}')
    code = f"""
        import os, sys
        both = os.environ["MY_KEY"] + open("{login}").read()
        open("submission/oracle.py", "w").write("# " + both)
        print(both[:5], end="", flush=True)
        print(both[5:], flush=True)
        sys.exit(both)
    """
    outcome = play(python_agent(code, env=["MY_KEY"], read=[str(login)]))
    for kept in (outcome.activity.transcript[0].text, outcome.detail, outcome.submission.files["oracle.py"]):
        assert kept.endswith('[masked]{"tokens": {"refresh_token": "[masked]"}}')
