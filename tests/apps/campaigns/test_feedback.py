"""Model feedback, and what people add to it."""

from functools import partial

import pytest

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.catalog.models import Failure, Standing
from pixelproof.apps.evaluations.models import Evaluator
from review.models import Study
from tests.support import tiny
from tests.support.auditing import work
from tests.support.campaigning import make_episode, make_loop, results, task_of
from tests.support.model_server import error
from tests.support.reviewing import cast
from tests.support.rulings import rule_instance, rule_world
from tests.support.samples import catalogue

pytestmark = pytest.mark.usefixtures("few_scenes")
FEEDBACK = {"steering": "feedback", "evaluators": ["a", "b", "c"], "starting_worlds": ["start"]}
HARD, REASON = "It is **hard**", "Surely to the left"


@pytest.fixture
def start(model_server):
    """Three models that always say left, at a cent a call, and a world to start from."""
    model_server.script = lambda seen: f'{{"answer": "left", "rationale": "{REASON}"}}'
    for name in "abc":
        Evaluator.objects.create(
            name=name, model=name, base_url=model_server.url, input_price=10, output_price=0
        )
    return catalogue("start")


@pytest.fixture
def hard(command, monkeypatch):
    """The counts of evaluated and of hard worlds, as they are worked out for few worlds and for many."""

    def count(few):
        monkeypatch.setattr("pixelproof.apps.campaigns.services.difficulty._FEW", few)
        total = command("campaign", "report").json["total"]
        return total["evaluated"], total["hard"]

    return lambda: {count(0), count(500)}


def test_later_episodes_see_the_errors_until_a_world_is_in_doubt(
    command, campaign_file, model_server, start, hard
):
    file = campaign_file("succeed", "nothing", **FEEDBACK)
    assert command("campaign", "preview", file).json["calls_owed"] == 15 and not model_server.seen

    ran = command("campaign", "run", file).json

    first, second = Episode.objects.order_by("number")
    assert (len(model_server.seen), ran["evaluation_cost"]) == (30, pytest.approx(0.3))
    assert (task_of(first).count(HARD), task_of(second).count(HARD)) == (1, 2)
    assert REASON in task_of(first) and "worlds/start/error-1.png" in dict(first.dossier.given)
    assert hard() == {(1, 1)}

    Standing.objects.create(
        version=first.version,
        task=first.version.world.slug,
        audit="suspect",
        evidence="Most say the opposite.",
    )
    replay = start.current.replays.create(
        mode="fresh", passed=False, scenes=1, agreed=0, quarantined=0, failed=1, libraries={}
    )
    Failure.objects.create(replay=replay, check_name="agreement", message="The programs differ.")
    shown = command("campaign", "preview", file).json
    assert "Most say the opposite." in shown["task"] and "The programs differ." in shown["task"]
    assert HARD not in shown["task"] and REASON not in shown["task"]
    assert [each["path"] for each in shown["files"] if "error" in each["path"]] == []
    assert hard() == {(1, 0)}


def test_the_cost_cap_holds_across_resumes_until_it_is_raised(command, campaign_file, model_server, start):
    capped = campaign_file("succeed", "nothing", **FEEDBACK, cost_cap=0.2)
    for _ in range(2):
        ran = command("campaign", "run", capped).json
        assert (ran["stop_reason"], results(), len(model_server.seen)) == ("cost_cap", ["accepted"], 20)
    ran = command("campaign", "run", campaign_file("succeed", "nothing", **FEEDBACK, cost_cap=1)).json
    assert (ran["stop_reason"], len(model_server.seen)) == ("max_episodes", 30)
    assert Episode.objects.get(number=1).evaluation_complete


def test_three_incomplete_evaluations_stop_it_and_undo_no_acceptance(
    command, campaign_file, model_server, start
):
    answer = model_server.script
    model_server.script = lambda seen: error(400, "too busy") if "salt" in seen.prompt else answer(seen)
    ran = command("campaign", "run", campaign_file(*["succeed"] * 4, **FEEDBACK)).json
    assert (ran["stop_reason"], ran["accepted"]) == ("incomplete_evaluations", 3)
    assert "too busy" in ran["explanation"]


def test_no_agent_is_paid_while_the_evaluators_are_refused(command, campaign_file, model_server, start):
    model_server.script = lambda seen: error(401, "wrong key")
    ran = command("campaign", "run", campaign_file("succeed", **FEEDBACK)).json
    assert (ran["stop_reason"], results()) == ("evaluator_failure", [])
    assert "wrong key" in ran["explanation"]


def test_starting_worlds_may_be_folders_and_default_to_those_known_to_be_hard(
    command, campaign_file, start, tmp_path
):
    unnamed = campaign_file("nothing", name="unnamed", **FEEDBACK | {"starting_worlds": None})
    assert "have found none yet" in command("campaign", "run", unnamed).err
    tiny.write(tmp_path / "mine", prompts="PROMPT_FAMILIES = {'side': 'Which side is red on?'}")
    command("campaign", "run", campaign_file("nothing", **FEEDBACK | {"starting_worlds": ["mine"]}))
    command("campaign", "run", unnamed)
    assert [str(loop.starting.get().world) for loop in Loop.objects.all()] == ["mine", "mine"]


@pytest.fixture
def reviewed(command, campaign_file):
    """A study of one accepted world, and a way to read the next episode's task."""
    make_episode(make_loop("scripted"))
    command("campaign", "study", "s", "--campaign", "scripted", "--reviewers", "Ada,Bo", "--per-world", 12)

    def task(**keys):
        return command("campaign", "preview", campaign_file("nothing", **keys)).json["task"]

    return Study.objects.get(), task


def test_flags_and_rulings_reach_later_episodes_without_names(reviewed):
    study, task = reviewed
    key = cast(study)[0].review("left", ["image"], note="The squares touch.")
    instance = study.items.get(assignments__key=key).instance
    assert "a flawed image" in task() and "The squares touch." not in task()
    task = partial(task, reviewer_notes=True)
    assert "The squares touch." in task() and "Ada" not in task()
    assert study.log.filter(detail__contains="coding agent").exists()
    assert "The squares touch." in task(name="other", steering="spatial", profile=None)
    assert "The squares touch." not in task(name="other", profile="search")

    said = {"study": study, "instance": instance, "actor": "Cy", "note": "Private."}
    rule_instance(ruling="invalid", reason="One square is hidden.", **said)
    assert "One square is hidden." in task() and "Private." not in task()
    rule_instance(ruling="valid", **said)
    assert "The squares touch." not in task() and "One square is hidden." not in task()
    rule_world(ruling="invalid", reason="Left is never defined.", **said)
    assert "Left is never defined." in task() and "Its labels are in doubt" in task()
    assert "Private." not in task()


def test_answers_in_an_open_study_make_a_world_suspect_before_anyone_audits_it(reviewed):
    study, task = reviewed
    for reviewer in cast(study):
        work(reviewer, sees=lambda instance: {"left": "right", "right": "left"}[instance.answer])
    assert "Its labels are in doubt" in task()
