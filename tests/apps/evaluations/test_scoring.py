"""What scores a reply: our reader, strict scoring, a file's verdict or a judge."""

import csv
import io

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.evaluations.models import Response
from tests.support.factories import make_dataset, make_instance
from tests.support.model_server import completion
from tests.support.replies import answer

pytestmark = pytest.mark.django_db
COUNT = {"options": [], "answer_kind": "integer", "answer": "731", "question": "How many?"}


def scores():
    return list(Response.objects.order_by("instance").values_list("scored_by", "answer", "correct"))


def table(organiser, dataset, name):
    got = organiser.get(f"/admin/evaluations/datasetreport/{dataset.pk}/change/?csv={name}")
    return list(csv.DictReader(io.StringIO(b"".join(got.streaming_content).decode("utf-8-sig"))))


def test_strict_scores_stay_until_a_rescore_and_the_report_says_what_it_would_change(
    evaluate, command, model_server
):
    make_dataset(size=2, **COUNT)
    model_server.in_turn("731", r"Adding the rows gives \boxed{731} in all.")
    assert (
        evaluate("sample", "--scoring", "strict").json["correct"] == evaluate("sample").json["correct"] == 1
    )
    assert (
        "A rescore would change 1 of them." in command("predictions", "report", "sample", as_json=False).out
    )
    assert command("predictions", "rescore", "--dry-run").json["changed"] == 1
    assert scores() == [("strict", "731", True), ("strict", "", False)]
    assert command("predictions", "rescore").json["changed"] == 1
    assert scores() == [("read", "731", True)] * 2
    assert command("predictions", "report", "sample").json["outdated"]["replies"] == 0


def test_a_judge_reads_only_unread_replies_blind_once_and_under_the_cap(command, evaluator, model_server):
    dataset = make_dataset(size=4, **COUNT)
    answer("m", dataset.instances.order_by("pk"), ["5", "one more than DCCXXX", "Who knows", "Hm"])
    Response.objects.exclude(reply="5").update(status="unparseable", answer="")
    Response.objects.filter(reply__contains="DCC").update(reply="DCCXXXI")
    model_server.in_turn(
        "<answer>731</answer>", "<answer>NO ANSWER</answer>", completion("7", finish_reason="length")
    )
    judge = ("predictions", "rescore", "sample", "--judge", "big")

    done = command(*judge, "--cost-cap", 0.25).json
    assert (done["unread"], done["judged"], done["calls"], done["stop_reason"]) == (3, 1, 2, "cost cap")
    assert "DCCXXXI" in model_server.seen[0].prompt
    assert not any("731" in seen.prompt or b"image_url" in seen.raw for seen in model_server.seen)
    again = command(*judge)
    assert (again.code, again.json["calls"], again.json["changed"]) == (1, 1, 0)
    assert scores() == [
        ("read", "5", False),
        ("judge", "731", True),
        ("read", "", False),
        ("read", "", False),
    ]

    command("predictions", "rescore", "--scoring", "strict")
    assert scores()[1] == ("strict", "", False)
    command("predictions", "rescore")
    assert (scores()[1], len(model_server.seen)) == (("judge", "731", True), 3)
    assert "holds imported predictions" in command("predictions", "rescore", "--judge", "m").err


def test_a_files_verdict_counts_in_place_of_ours_which_stays_beside_it(command, organiser, tmp_path):
    dataset = make_dataset(size=0)
    for key in "abc":
        make_instance(dataset, key=key)
    (file := tmp_path / "p.csv").write_text("id,reply,hit\na,Hm,1\nb,yes,FALSE\nc,yes,\n")
    load = ("predictions", "import", file, "--dataset", "sample", "--name", "m")
    command(*load)
    done = command(*load, "--verdict-column", "hit").json
    assert (done["imported"], done["correct"], done["verdicts"], done["verdicts_differ"]) == (0, 2, 2, 2)
    assert command("predictions", "rescore").json["changed"] == 0
    assert [
        (row["scored_by"], row["correct"], row["own_correct"])
        for row in table(organiser, dataset, "responses")
    ] == [
        ("file", "1", "0"),
        ("file", "0", "1"),
        ("read", "1", "1"),
    ]
    Instance.objects.filter(key="a").update(ruling="corrected", corrected_answer="no")
    assert table(organiser, dataset, "responses")[0]["final_correct"] == "0"
    assert command("predictions", "rescore", "--ignore-verdicts").json["changed"] == 2
    assert (
        "neither right nor wrong"
        in command(*load, "--answer-column", "reply", "--verdict-column", "reply").err
    )


def test_responses_reconcile_with_accuracy_after_rulings(organiser):
    dataset = make_dataset(size=1, key="plain")
    make_instance(dataset, key="corrected", ruling="corrected", corrected_answer="no")
    make_instance(dataset, key="widened", ruling="valid", added_answers=["no"])
    make_instance(dataset, key="invalid", ruling="invalid", answer="no")
    answer("m", dataset.instances.order_by("pk"), ["no"] * 4)

    rows = table(organiser, dataset, "responses")
    assert [(row["correct"], row["final_answer"], row["final_correct"], row["left_out"]) for row in rows] == [
        ("0", "yes", "0", ""),
        ("0", "no", "1", ""),
        ("0", "yes", "1", ""),
        ("1", "no", "", "ruled invalid"),
    ]
    total = table(organiser, dataset, "accuracy")[0]
    assert (total["scored"], total["correct"]) == ("3", "2")
    listed = organiser.get("/api/v1/responses/").json()["results"]
    assert [row["final_correct"] for row in listed] == [False, True, True, None]
    assert organiser.get(f"/api/v1/responses/{listed[1]['id']}/").json()["final_answer"] == "no"
    for result, keys in (
        ("right", ["corrected", "widened"]),
        ("wrong", ["plain"]),
        ("left-out", ["invalid"]),
    ):
        page = organiser.get(f"/admin/evaluations/response/?result={result}")
        assert [each.instance.key for each in page.context["cl"].result_list] == keys
        assert page.text.count(f'">{result.replace("-", " ")}</span>') == len(keys)


@pytest.mark.parametrize(("metric", "score"), [("accuracy", 0.5), ("vqa", 0.3), ("anls", 0.875)])
def test_a_dataset_may_ask_for_vqa_accuracy_or_anls(command, metric, score):
    people = ["bird"] * 8 + ["duck"] * 2
    dataset = make_dataset(size=2, options=[], answer_kind="text", answer="bird", accepted_answers=people)
    Dataset.objects.update(metric=metric)
    answer("m", dataset.instances.order_by("pk"), ["duck", "bard"])
    report = command("predictions", "report", "sample").json
    assert (report["metric"], report["rows"][0]["score"]) == (metric, pytest.approx(score))
