import base64
import io
import threading
from importlib import import_module

import pytest
from django.apps import apps
from django.core import serializers
from django.db import connection
from PIL import Image, PngImagePlugin

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import images_of, shown_bytes, store_image
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services import evaluation
from pixelproof.apps.evaluations.services.evaluators import warnings_about
from pixelproof.apps.evaluations.services.responses import model_answers
from tests.support.factories import make_dataset, make_instance
from tests.support.model_server import Sent, completion, error

pytestmark = pytest.mark.django_db
KEY = "dummy-0123456789abcdef"


def test_every_reply_is_kept_with_its_status(evaluate, model_server):
    dataset = make_dataset(size=5)
    replies = [
        '{"answer": "Yes"}',
        "B",
        "Hard\0 to say \ud800",
        completion(None, refusal="No."),
        error(400, "big"),
    ]
    model_server.in_turn(*replies)
    done = evaluate("sample", "--input-price", 1, "--output-price", 10)

    counts = {"instances": 5, "scored": 2, "correct": 1, "unparseable": 1, "refused": 1, "failed": 1}
    assert done.code == 0
    assert (
        done.json | counts | {"accuracy": 0.5, "accuracy_unparseable_wrong": 1 / 3, "cost": 0.008}
        == done.json
    )
    rows = list(Response.objects.order_by("instance"))
    assert [row.reply for row in rows] == [replies[0], "B", "Hard\ufffd to say \ufffd", "No.", ""]
    assert (rows[0].input_tokens, rows[0].output_tokens, rows[0].cost) == (1000, 100, 0.002)
    assert "big" in rows[4].error
    assert model_answers(instances=dataset.instances.all()) == {
        rows[0].instance_id: [("m", "yes", True)],
        rows[1].instance_id: [("m", "no", False)],
    }


def test_the_model_gets_the_pixels_and_the_question_and_nothing_else(evaluate, model_server):
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("answer", "secret")
    Image.new("RGB", (8, 8), "red").save(file, "PNG", pnginfo=notes)
    hidden = dict.fromkeys(("key", "task", "answer", "decision", "family"), "secret")
    image = store_image(data=file.getvalue())
    make_dataset(size=1, image=image, options=[], answer_kind="text", extra={"caption": "secret"}, **hidden)
    evaluate("sample")

    (seen,) = model_server.seen
    sent = base64.b64decode(seen.json["messages"][0]["content"][1]["image_url"]["url"].partition(",")[2])
    assert "Is it round?" in seen.prompt
    assert Image.open(io.BytesIO(sent)).getpixel((0, 0)) == (255, 0, 0)
    assert b"secret" not in sent + seen.raw + str(seen.headers).encode()


def test_a_second_run_asks_only_for_what_failed(evaluate, model_server):
    make_dataset(size=3)
    model_server.in_turn("yes", "rubbish", error(400), "yes")
    evaluate("sample")
    again = evaluate("sample").json
    assert (again["calls"], again["correct"], again["failed"], len(model_server.seen)) == (1, 2, 0, 4)


def test_the_temperature_is_0_and_recorded_and_another_needs_its_own_name(evaluate, model_server):
    make_dataset(size=1)
    evaluate("sample")
    assert "temperature" in evaluate("sample", "--temperature", 0.7).err
    evaluate("sample", "--temperature", 0.7, "--name", "warm")
    assert [seen.json["temperature"] for seen in model_server.seen] == [0, 0.7]
    assert dict(Response.objects.values_list("evaluator__name", "temperature")) == {"m": 0, "warm": 0.7}


def test_an_evaluator_whose_replies_had_no_temperature_goes_on_without(evaluate, model_server):
    dataset = make_dataset(size=1)
    evaluate("sample")
    Response.objects.update(temperature=None)
    import_module("pixelproof.apps.evaluations.migrations.0006_earlier_temperatures").record_what_was_sent(
        apps, None
    )
    make_instance(dataset, question="Is it new?")
    assert evaluate("sample", "--temperature", 0).code == 2
    assert evaluate("sample").json["calls"] == 1
    assert "temperature" not in model_server.seen[-1].json


def test_a_reasoning_effort_that_the_endpoint_would_ignore_is_refused(command):
    make_dataset(size=1)
    asking = ("--model", "m", "--base-url", "https://api.anthropic.com/v1", "--reasoning-effort", "high")
    assert "ignores a reasoning effort" in command("evaluate", "sample", *asking, "--dry-run").err


def test_an_equal_instance_of_any_dataset_reuses_the_reply(evaluate, model_server):
    first = make_dataset(size=1).instances.get()
    make_instance(first.dataset, image=first.image)
    other = Dataset.objects.create(name="other")
    make_instance(other, image=first.image, answer="no")
    make_instance(other, image=first.image, question="Is it red?")

    assert evaluate("sample", "--input-price", 100, "--output-price", 0).json["correct"] == 2
    assert evaluate("other").json["correct"] == 1
    assert len(model_server.seen) == 2
    assert sorted(Response.objects.values_list("cost", flat=True)) == [0, 0, 0.1, 0.1]


@pytest.mark.django_db(transaction=True)
def test_two_runs_at_once_pay_once(evaluator, model_server):
    dataset = make_dataset(size=3)
    model_server.in_turn(Sent(completion("yes"), stall=0.1))
    results = []

    def run():
        items = evaluation.choose(dataset=dataset)
        results.append(evaluation.evaluate(evaluator=evaluator, dataset=dataset, items=items))
        connection.close()

    threads = [threading.Thread(target=run) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert ([result.tally.correct for result in results], len(model_server.seen)) == ([3, 3], 3)


def test_the_cap_stops_a_run_and_the_dry_run_prices_the_rest(command, evaluator, model_server):
    make_dataset(size=5)
    capped = command("evaluate", "sample", "--model", "big", "--cost-cap", 0.25).json
    assert (capped["scored"], capped["not_asked"], capped["stop_reason"]) == (2, 3, "cost cap")
    counted = command("evaluate", "sample", "--model", "big", "--dry-run").json
    assert (counted["calls"], counted["estimated_cost"]) == (3, pytest.approx(0.3))
    assert [seen.json["model"] for seen in model_server.seen] == ["big-1"] * 2


def test_a_dry_run_calls_nothing_and_stores_nothing(evaluate, model_server):
    make_dataset(size=7)
    assert evaluate("sample", "--dry-run").json["calls"] == 7
    assert evaluate("sample", "--dry-run", "--five").json["calls"] == 5
    assert (model_server.seen, Evaluator.objects.count()) == ([], 0)


def test_a_wrong_key_stops_at_once_and_leaves_nothing(evaluate, model_server, monkeypatch):
    make_dataset()
    monkeypatch.setenv("MY_KEY", KEY)
    model_server.in_turn(error(401, f"Incorrect API key provided: {KEY}"))
    done = evaluate("sample", "--api-key-env", "MY_KEY")
    assert (done.code, len(model_server.seen), Evaluator.objects.count()) == (2, 1, 0)
    assert "refused the key in MY_KEY" in done.err
    assert KEY not in done.err


def test_the_key_reaches_neither_the_database_nor_another_address(
    evaluate, evaluator, model_server, monkeypatch
):
    make_dataset(size=1)
    monkeypatch.setenv("MY_KEY", KEY)
    model_server.in_turn(error(400, f"Sent with {KEY}"))
    assert evaluate("sample", "--api-key-env", "MY_KEY").code == 1
    assert KEY not in serializers.serialize("json", [*Evaluator.objects.all(), *Response.objects.all()])

    evaluate("sample", "--base-url", model_server.url + "/other")
    assert [seen.headers.get("authorization") for seen in model_server.seen] == [f"Bearer {KEY}", None]


def test_other_settings_need_another_name(evaluate, model_server):
    make_dataset(size=1)
    evaluate("sample")
    assert "other settings (prompt)" in evaluate("sample", "--prompt", "short").err
    assert evaluate("sample", "--prompt", "short", "--name", "m, short").json["calls"] == 1
    assert (model_server.seen[1].json["model"], "JSON" in model_server.seen[1].prompt) == ("m", False)
    firsts = [seen.json["messages"][0]["content"][0]["type"] for seen in model_server.seen]
    assert firsts == ["text", "image_url"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "no dataset named 'nothing'"),
        ([], "either a dataset, or worlds"),
        (["sample", "--world", "acute_angle"], "either a dataset, or worlds"),
        (["sample", "--cost-cap", "nan"], "--cost-cap must be"),
        (["sample", "--timeout", "nan"], "must be a number"),
        (["sample", "--concurrency", 0], "concurrency"),
        (["sample", "--input-price", 1], "both prices"),
        (["sample", "--api-key-env", "NOT_SET_ANYWHERE"], "NOT_SET_ANYWHERE is not set"),
        (["sample", "--api-key-env", KEY], "not the key itself"),
    ],
)
def test_bad_input_is_named_before_any_call(evaluate, model_server, arguments, message):
    make_dataset(size=1)
    done = evaluate(*arguments)
    assert (done.code, model_server.seen, Evaluator.objects.count()) == (2, [], 0)
    assert message in done.err


def test_stored_replies_are_scored_again_without_a_call(evaluate, command, model_server):
    make_dataset(size=2)
    evaluate("sample")
    Response.objects.filter(pk=Response.objects.first().pk).update(
        status="unparseable", answer="", correct=False
    )
    assert command("predictions", "rescore", "sample", "--model", "m").json == {"responses": 2, "changed": 1}
    assert (Response.objects.filter(correct=True).count(), len(model_server.seen)) == (2, 2)


def test_every_image_is_sent_where_the_question_or_an_option_names_it(evaluate, model_server):
    dataset = make_dataset(size=1, images=0)
    options = ["<image 2>", "<image 3>"]
    pictures = make_instance(
        dataset, images=3, question="Like <image 1>?", options=options, answer=options[1]
    )
    make_instance(
        dataset,
        image=pictures.image,
        images=3,
        question=pictures.question,
        options=options,
        answer=options[0],
    )
    model_server.in_turn("yes", "B")
    done = evaluate("sample").json

    assert (done["calls"], done["correct"]) == (3, 2)
    text_only, parts, _ = (seen.json["messages"][0]["content"] for seen in model_server.seen)
    assert [part["type"] for part in text_only] == ["text"]
    assert [part["text"][-12:] for part in parts[:6:2]] == ["ke <image 1>", "A. <image 2>", "B. <image 3>"]
    sent = [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts[1::2]]
    assert sent == list(map(shown_bytes, images_of(pictures)))


def test_what_is_left_out_of_scores_is_not_asked(evaluate, model_server):
    dataset = make_dataset(size=1, defect="The key is not an option.", answer="maybe")
    old = make_instance(dataset, ruling="rewritten")
    assert "defective" in evaluate("sample").err
    make_instance(dataset, image=old.image, supersedes=old, question="Is it a circle?")
    done = evaluate("sample").json
    assert (done["instances"], done["correct"]) == (1, 1)
    assert [seen.prompt[:15] for seen in model_server.seen] == ["Is it a circle?"]


def test_only_cut_off_replies_are_asked_again_and_only_with_a_higher_limit(evaluate, model_server):
    make_dataset(size=2)
    model_server.in_turn("yes", completion("yes", finish_reason="length"), "yes")
    first = evaluate("sample", "--max-tokens", 100, "--input-price", 100, "--output-price", 0).json
    assert (first["scored"], first["incomplete"], first["accuracy_unparseable_wrong"]) == (1, 1, 1)
    assert "Raise the limit (--max-tokens)" in first["warnings"][0]
    assert evaluate("sample").json["calls"] == 0
    assert "other settings (max_tokens)" in evaluate("sample", "--max-tokens", 50).err
    again = evaluate("sample", "--max-tokens", 900).json
    assert (again["calls"], again["correct"], model_server.seen[-1].json["max_tokens"]) == (1, 2, 900)
    assert evaluate("sample", "--max-tokens", 900).json["calls"] == 0
    assert sorted(Response.objects.values_list("cost", flat=True)) == [0.1, 0.2]


def test_one_evaluators_refused_key_hides_and_skips_no_other(evaluator, model_server):
    dataset = make_dataset(size=2)
    locked = Evaluator.objects.create(name="locked", model="locked", base_url=model_server.url, concurrency=1)
    last = Evaluator.objects.create(name="last", model="last", base_url=model_server.url, concurrency=1)
    paid = completion("yes", usage={"cost": 0.1})
    model_server.in_turn(paid, paid, paid, error(401), paid)
    results = evaluation.evaluate_each(
        evaluators=[evaluator, locked, last],
        dataset=dataset,
        items=evaluation.choose(dataset=dataset),
        cost_cap=0.55,
    )
    assert [(each.tally.correct, each.spending.cost, each.got_through) for each in results] == [
        (2, 0.2, True),
        (1, 0.1, False),
        (2, 0.2, True),
    ]
    assert "wants a key" in str(results[1])


def test_a_setting_that_the_provider_ignores_is_named():
    evaluator = Evaluator(base_url="https://api.anthropic.com/v1", reasoning_effort="high")
    assert "ignores the reasoning effort" in warnings_about(evaluator)[0]
    assert warnings_about(Evaluator(reasoning_effort="high")) == ()


def test_a_run_without_images_is_kept_apart_and_reported_by_task(command, evaluator, model_server):
    dataset = make_dataset(size=0)
    for number in range(12):
        make_instance(
            dataset,
            task="leaky" if number < 8 else "sound",
            question=f"Is {number} round?",
            answer="yes" if number < 10 else "no",
        )
    command("evaluate", "sample", "--model", "big")
    model_server.seen.clear()
    done = command("evaluate", "sample", "--model", "big", "--no-image").json

    assert {(seen.json["model"], b"image_url" in seen.raw) for seen in model_server.seen} == {
        ("big-1", False)
    }
    assert (done["evaluator"], done["calls"], done["cost"]) == ("big (no image)", 12, 1.2)
    assert [
        (row["task"], row["accuracy"]["value"], row["with_images"], row["above_chance"])
        for row in done["tasks"]
    ] == [
        ("leaky", 1, 1, True),
        ("sound", 0.5, 0.5, False),
    ]
    assert command("predictions", "report", "sample").json["no_image"] == done["tasks"]
    assert {
        each.evaluator
        for found in model_answers(instances=dataset.instances.all()).values()
        for each in found
    } == {"big"}
    assert [row["model"] for row in command("predictions", "compare", "sample").json["models"]] == ["big"]
    assert command("predictions", "report", "sample", "--panel", "big (no image)").code == 2
