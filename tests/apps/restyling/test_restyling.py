import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import original_bytes, shown_bytes
from pixelproof.apps.restyling import editing
from pixelproof.engine.library import builtin_worlds
from pixelproof.vlm.styles import PROMPTS
from tests.support.factories import make_dataset, make_instance, png
from tests.support.model_server import error
from tests.support.releasing import edited, parts
from tests.support.samples import catalogue


def counts(finished, *names):
    return tuple(finished.json[name] for name in names)


def test_each_activevision_task_has_a_prompt_of_its_own():
    assert set(PROMPTS) == {world.settings.activevision_task for world in builtin_worlds()} - {None}
    assert len(set(PROMPTS.values())) == 17


def test_a_restyled_image_is_a_new_instance_without_its_drafts_proof(db, restyle, model_server):
    dataset = Dataset.objects.create(name="d", licence="MIT", credit="A lab", not_for_training=True)
    made = {"version": catalogue().current, "scene": "{}", "scene_key": "s", "ruling": "valid"}
    draft, picture = make_instance(dataset, task="maze", **made), png()
    model_server.in_turn(edited(picture))
    assert restyle("--size", "1024x1024").json["added"] == 1
    sent = parts(model_server.seen[0])
    assert (sent["model"], sent["size"], sent["prompt"]) == (
        b"painter",
        b"1024x1024",
        PROMPTS["maze"].encode(),
    )
    assert sent["image"] == shown_bytes(draft.image)
    new = draft.restyled.get()
    assert original_bytes(new.image) == picture
    assert (new.question, new.answer, new.scene_key) == (draft.question, "yes", "s")
    assert (new.version, new.scene, new.ruling) == (None, "", "")
    own = new.dataset
    assert (own.name, own.licence, own.credit, own.not_for_training) == ("d-restyled", "MIT", "A lab", True)


def test_no_image_is_paid_for_twice(mazes, restyle, model_server):
    make_instance(mazes, task="maze", question="And the other?", image=mazes.instances.earliest("pk").image)
    assert counts(restyle(), "calls", "added") == (3, 4)
    assert counts(restyle(), "calls", "added", "restyled") == (0, 0, 4)
    assert counts(restyle("--into", "other"), "calls", "added") == (0, 4)
    assert len(model_server.seen) == 3
    assert counts(restyle("--take", 2, "--id", mazes.instances.latest("pk").key), "calls", "added") == (1, 1)


def test_a_dry_run_counts_and_calls_nothing(mazes, restyle, model_server):
    assert counts(restyle("--dry-run", "--image-price", 0.25), "calls", "cost") == (3, 0.75)
    assert not model_server.seen and Dataset.objects.count() == 1


@pytest.mark.parametrize(
    ("usage", "prices"),
    [
        ({}, ("--image-price", 1)),
        ({"cost": 1}, ()),
        ({"input_tokens": 250_000, "output_tokens": 125_000}, ("--input-price", 2, "--output-price", 4)),
    ],
)
def test_the_cap_stops_a_run_and_the_next_resumes_it(mazes, restyle, model_server, usage, prices):
    model_server.script = lambda seen: edited(**usage)
    capped = restyle("--cost-cap", 2.5, *prices)
    assert counts(capped, "cost", "remaining", "stop_reason") == (2, 1, "cost cap")
    assert counts(restyle(*prices), "calls", "restyled") == (1, 3)


def test_only_a_failed_call_is_made_again(db, restyle, model_server):
    make_dataset("d", 4, task="maze")
    refusal, no_image = error(400, "moderation_blocked"), edited(b"no image")
    model_server.in_turn(error(429), error(500), edited(), refusal, no_image, error(400))
    first = restyle("--concurrency", 1)
    assert (first.code, *counts(first, "restyled", "refused", "unusable", "failed")) == (1, 1, 1, 1, 1)
    model_server.in_turn(edited())
    assert counts(restyle(), "calls", "restyled", "failed") == (1, 2, 0)


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (error(401), "wants a key", 1),
        ({"data": [{"url": "link-to/a.png"}]}, "links are not followed", 1),
        (edited(b"no image"), "no usable image", 2),
    ],
)
def test_a_fault_that_would_repeat_ends_the_run(
    mazes, restyle, model_server, monkeypatch, reply, cause, calls
):
    monkeypatch.setattr(editing, "UNUSABLE_IN_A_ROW", 2)
    model_server.in_turn(reply)
    refused = restyle("--concurrency", 1)
    assert refused.code == 2 and cause in refused.err
    assert len(model_server.seen) == calls and Dataset.objects.count() == 1


def test_a_task_without_a_prompt_is_named_and_takes_the_users(mazes, restyle, model_server, tmp_path):
    make_instance(mazes, task="clocks")
    assert restyle().json["without_prompt"] == {"clocks": 1}
    assert "no built-in prompt for clocks" in restyle("--task", "clocks").err
    (tmp_path / "p.toml").write_text('clocks = "A brass façade."\r\n', encoding="utf-16")
    assert restyle("--prompts", tmp_path / "p.toml").json["calls"] == 1
    assert parts(model_server.seen[-1])["prompt"].decode() == "A brass façade."
    (tmp_path / "p.toml").write_text('mace = "Hedges."')
    assert "no instance has that task" in restyle("--prompts", tmp_path / "p.toml").err


def test_invalid_drafts_are_skipped_and_corrections_carry_over(db, restyle):
    make_instance(dataset := Dataset.objects.create(name="d"), task="maze", ruling="invalid")
    make_instance(dataset, task="maze", ruling="corrected", corrected_answer="no")
    assert counts(restyle(), "calls", "excluded") == (1, 1)
    assert Instance.objects.exclude(draft=None).get().answer == "no"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--cost-cap", "nan"), "--cost-cap must be"),
        (("--concurrency", 0), "concurrency"),
        (("--input-price", 1), "both prices"),
        (("--task", "mace"), "'mace'"),
        (("--from", "."), "does not go with --model"),
    ],
)
def test_bad_input_is_named_before_any_call(mazes, restyle, model_server, options, cause):
    refused = restyle(*options)
    assert refused.code == 2 and cause in refused.err and not model_server.seen


def test_a_restyled_question_is_scored_as_its_draft_is(db, restyle):
    votes = ["yes"] * 9 + ["no"]
    dataset = make_dataset("d", 1, task="maze", options=[], answer_kind="text", accepted_answers=votes)
    Dataset.objects.update(metric="vqa")
    restyle()
    assert Instance.objects.exclude(dataset=dataset).get().target.score("no") == pytest.approx(0.3)
