"""The `pixelproof` command inside an episode."""

import json

from pixelproof.agents.briefing import Briefing, KnownWorld
from pixelproof.agents.spatial import Pair
from pixelproof.engine.fingerprint import take_fingerprint
from tests.support import tiny
from tests.support.scripted import agent_table, said


def with_tiny_world(commands, **changes):
    files = "".join(
        f"cat > submission/{name} <<'END'\n{text}END\n" for name, text in tiny.files(**changes).items()
    )
    return {"command": ["sh", "-c", files + commands]}


def test_an_inverse_failure_is_recorded_for_the_source_that_had_it(play):
    outcome = play(agent_table("repair"))
    (run,) = outcome.activity.checks
    assert (run.command, run.passed, run.failed) == ("verify", False, ("agreement",))
    assert outcome.activity.inverse_failed and run.digest != outcome.submission.digest
    assert "The world FAILED" in outcome.activity.transcript[-1].text


def test_the_agent_can_sample_replay_measure_and_learn_of_a_duplicate(play):
    known = KnownWorld("earlier", "Earlier", fingerprint=take_fingerprint(tiny.world()))
    commands = """
        pixelproof sample --scenes 2; head -c 4 ../checks/2.png | tail -c 3; echo
        python -m pixelproof replay submission --scenes 8 --json
        cd submission; pixelproof pattern .; pixelproof verify; echo exit $?
    """
    briefing = Briefing(None, 2, 120, accepted=(known,), pattern=Pair("distributed", "multipart"))
    outcome = play(with_tiny_world(commands), briefing=briefing)
    first, _, _, magic, replay, *rest = said(outcome).splitlines()
    assert first.endswith("1.png  decision: right") and magic == "PNG"
    assert json.loads(replay)["agreed"] == 8
    assert "The request is distributed, multipart." in rest
    assert rest[-2:] == ["It would be REFUSED as a duplicate: it has the same question as earlier.", "exit 1"]
    runs = [(run.command, run.failed) for run in outcome.activity.checks]
    assert runs == [("replay", ()), ("pattern", ()), ("verify", ("duplicate",))]


def test_a_check_opens_nothing_outside_the_workspace_and_survives_nonsense(play, tmp_path):
    private = tiny.write(tmp_path / "private")
    commands = f"""
        printf '%s\\n' junk '[]' '{{"id": "../x", "pid": 1}}' > ../checks/requests
        pixelproof verify {private}; echo $?
        ln -s {private}/oracle.py submission; pixelproof verify; echo $?
        mkdir empty; pixelproof verify empty; echo $?
    """
    outcome = play({"command": ["sh", "-c", commands]})
    assert said(outcome).splitlines().count("2") == 3
    assert all(
        words in said(outcome) for words in ("not in your workspace", "is a link", "is empty or absent")
    )
    assert not outcome.activity.checks


def test_a_check_that_nobody_waits_for_is_given_up(play):
    commands = """
        timeout 1 pixelproof replay --scenes 1000000
        pixelproof replay --scenes 1
        pixelproof replay --scenes 1000000 & sleep 0.3
    """
    outcome = play(with_tiny_world(commands))
    assert outcome.ending == "finished"
    assert [run.passed for run in outcome.activity.checks] == [True]
