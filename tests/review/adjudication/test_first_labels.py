"""Questions come without answers, and reviewers give them their first labels."""

import csv
import json

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.evaluations.services.comparison import compare_labels
from pixelproof.errors import InputError
from review.adjudication.errata import errata_of
from review.adjudication.queue import cases
from review.models import Assignment, Ruling
from review.reports.report import StudyReport
from review.services.studies import set_status
from review.suspects.listing import Suspects
from review.write_up.tables import tables
from review.write_up.valid_share import ValidShare
from tests.support.factories import make_dataset, make_instance
from tests.support.forms import form_in
from tests.support.importing import make_benchmark, stored
from tests.support.releasing import lines, released
from tests.support.replies import answer
from tests.support.reviewed import account_of
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance

CHOICE = {"options": ["yes", "no"]}
# By id: what each of the two reviewers answers, and the flags of the second.
SAID = {
    "agreed": ("no", "no", []),
    "typed": ("2.50", "2.5", []),
    "differ": ("yes", "no", []),
    "unsure": (None, None, []),
    "flagged": ("yes", "yes", ["image"]),
    "keyed": ("yes", "yes", []),
}


def answer_all(study, said):
    for who, reviewer in enumerate(cast(study)):
        for key in iter(reviewer.take, None):
            *answers, flags = said[Assignment.objects.get(key=key).item.instance.key]
            assert reviewer.answer(key, answers[who]).status_code == 200
            assert reviewer.verdict(key, flags * who).status_code == 200


@pytest.fixture
def study(command, tmp_path):
    rows = {key: CHOICE | {"answer": ""} for key in SAID} | {"keyed": CHOICE | {"answer": "yes"}}
    rows["typed"] = {"answer": None, "precision": 1}
    table = make_benchmark(tmp_path / "source", [{"id": key} | row for key, row in rows.items()])
    assert command("import", table, "--name", "d", "--unlabelled").json["unlabelled"] == 5
    answer_all(study := open_study(dataset=Dataset.objects.get()), SAID)
    return study


def labels_of(dataset):
    return {row.key: label.answer for row, label in Labels(dataset).every() if not label.left_out}


@pytest.mark.parametrize("row", [CHOICE, {}])
@pytest.mark.parametrize("key", ["", None, "?", "hidden", -1, ...])
def test_an_empty_hidden_or_missing_answer_is_imported_only_when_asked(command, tmp_path, row, key):
    rows = [
        row | {"question": f"Is it {number}?"} | ({} if key is ... else {"label": key}) for number in range(2)
    ]
    (table := tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    words = ("import", table, "--name", "d", *(() if key is ... else ("--map", "answer=label")))
    refused = command(*words)
    assert refused.code == 2 and "--unlabelled" in str(refused.json)
    assert command(*words, "--unlabelled").code == 0
    assert stored("answer", "defect", "options") == [("", "", row.get("options", []))] * 2
    assert labels_of(Dataset.objects.get()) == {}


def test_a_row_without_an_answer_takes_its_tasks_kind_and_a_wrong_key_still_blocks(command, tmp_path):
    rows = [{"answer": "3"}, {"answer": "4"}, {"answer": ""}]
    command("import", make_benchmark(tmp_path, rows), "--name", "d", "--unlabelled")
    assert stored("answer_kind") == ["integer"] * 3
    table = make_benchmark(tmp_path / "other", [CHOICE | {"answer": "yes"}, CHOICE | {"answer": "maybe"}])
    assert command("import", table, "--name", "e", "--unlabelled").code == 2


def test_a_reviewer_sees_no_recorded_answer_and_cannot_flag_one(client):
    reviewer, _ = cast(open_study(dataset=make_dataset(size=1, answer="")))
    assert reviewer.answer(key := reviewer.take()).json() == {"recorded_answer": None, "answer_matches": None}
    page = client.get(reviewer.link).text
    assert "has no recorded answer" in page and "My mistake" not in page and 'value="answer"' not in page
    assert reviewer.verdict(key, ["answer"]).status_code == 400
    assert client.post(f"{reviewer.link}{key}/verdict/", follow=True).status_code == 200
    assert ">Valid<" in client.get(f"{reviewer.link}reviews/").text


def test_agreed_answers_become_labels_once_and_the_rest_are_cases(study, command):
    assert labels_of(study.dataset) == {"keyed": "yes"}
    assert sorted(case.key for case in cases(study)) == ["differ", "flagged", "unsure"]
    assert command("adjudicate", "agreed", "study").json == {"labelled": 2, "waiting": 3}
    assert command("adjudicate", "agreed", "study").json == {"labelled": 0, "waiting": 3}
    assert labels_of(study.dataset).keys() == {"keyed", "agreed", "typed"}
    assert set(Ruling.objects.values_list("study", "category")) == {(study.pk, "")}

    assert command("adjudicate", "instance", "study", "differ", "valid").code == 2
    command("adjudicate", "instance", "study", "differ", "corrected", "--answer", "yes")
    command("adjudicate", "instance", "study", "agreed", "withdrawn")
    assert command("adjudicate", "agreed", "study").json == {"labelled": 0, "waiting": 3}
    assert labels_of(study.dataset).keys() == {"keyed", "differ", "typed"}


def test_the_page_and_the_api_do_the_same(study, organiser):
    queue = organiser.get("/studies/study/adjudication/")
    assert "reviewers agree on 2" in queue.text and "<small>no label</small>" in queue.text
    done = organiser.post("/studies/study/adjudication/agreed/", follow=True)
    assert "Labelled 2 instances. Still without a label: 3." in done.text
    assert organiser.post("/api/v1/studies/study/adjudication/agreed/").json() == {
        "labelled": 0,
        "waiting": 3,
    }
    path = f"/studies/study/adjudication/{Instance.objects.get(key='differ').pk}/"
    case = organiser.get(path)
    assert "It came without a label" in case.text and case.text.count(" answered <strong") == 2
    organiser.post(path, form_in(case) | {"answer": "no"})
    assert labels_of(study.dataset)["differ"] == "no"


def test_only_labelled_rows_are_scored_trained_on_and_released_and_none_is_a_fault(
    study, command, release, tmp_path
):
    (replies := tmp_path / "replies.csv").write_text("id,reply\nagreed,no\ndiffer,no\nkeyed,no\n")
    assert command("predictions", "import", replies, "--dataset", "d", "--name", "m").code == 0
    assert released(release()) == ["keyed"]
    command("adjudicate", "agreed", "study")
    assert released(release()) == ["agreed", "typed", "keyed"]
    command("export", "d", "--format", "sft", "--out", tmp_path / "sft")
    assert len(lines(tmp_path / "sft" / "train.jsonl")) == 3
    command("predictions", "report", "d", "--out", tmp_path / "models")
    with (tmp_path / "models" / "responses.csv").open(encoding="utf-8-sig") as file:
        scored = {row["id"]: row["final_correct"] for row in csv.DictReader(file)}
    assert scored == {"agreed": "1", "differ": "", "keyed": "0"}
    assert command("predictions", "compare", "d").code == 0
    assert errata_of(study.dataset) == []
    found = Suspects(study.dataset).found
    assert [row.key for row, open_ in zip(found.rows, found.in_question, strict=True) if open_] == ["keyed"]


def test_the_report_has_agreement_on_their_answers_and_no_accuracy_or_fault(study, command, tmp_path):
    command("adjudicate", "agreed", "study")
    total = StudyReport(account_of(study)).total
    assert total.answer_agreement.percent_agreement.value == pytest.approx(5 / 6)
    assert (total.accuracy.n, total.final_accuracy.n) == (1, 1)
    made = command("write-up", "study").json
    assert "no recorded answer for 5 instances that had no label" in made["methods"]
    assert "valid as recorded was 83.3%" in made["methods"]
    assert "blind answers agreed with each other 83.3% of the time" in made["methods"]
    assert "Of those rulings, 2 gave an instance its first label." in made["methods"]
    report = StudyReport(account_of(study))
    (ruled,) = (each for each in tables(report, ValidShare(report)) if each.name == "rulings")
    assert dict(zip(ruled.head[3:], ruled.rows[0][3:], strict=True)) == {"Corrected": 0, "First label": 2}
    command("study", "export", "study", "--out", tmp_path / "out")
    with (tmp_path / "out" / "reviews.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["item_id"] == "differ"]
    assert [(row["answer"], row["answer_matches"], row["left_out"]) for row in rows] == [
        ("yes", "", "it has no label yet"),
        ("no", "", "it has no label yet"),
    ]


@pytest.mark.parametrize("form", ["jsonl", "vlmevalkit", "parquet"])
def test_an_export_of_recorded_labels_comes_back_the_same(study, command, tmp_path, form):
    command("adjudicate", "agreed", "study")
    command("export", "d", "--format", form, "--labels", "recorded", "--out", tmp_path / "out")
    assert command("import", tmp_path / "out", "--name", "copy").code == 0
    fields = ("key", "answer", "answer_kind", "options", "defect", "corrected_answer")
    assert stored(*fields, dataset="copy") == stored(*fields)


def test_three_reviewers_are_waited_for_until_the_close_and_a_quick_review_is_one_step(command):
    study = open_study(
        dataset=make_dataset(size=1, answer=""), reviewers="ABC", reviews_per_item=3, quick=True
    )
    for reviewer in cast(study)[:2]:
        assert reviewer.answer(reviewer.take(), "no").json()["finished"]
    assert command("adjudicate", "agreed", "study").json == {"labelled": 0, "waiting": 1}
    set_status(study=study, status="closed", actor="test")
    assert command("adjudicate", "agreed", "study").json == {"labelled": 1, "waiting": 0}
    later, _ = cast(open_study(slug="later", dataset=study.dataset))
    assert later.answer(later.take(), "yes").json() == {"recorded_answer": "no", "answer_matches": False}


def test_each_question_of_a_scene_is_asked_and_one_label_keeps_no_other_out():
    dataset = make_dataset(size=0)
    first = make_instance(dataset, key="first", answer="", scene_key="one")
    make_instance(dataset, answer="", scene_key="one", image=first.image, question="Is it red?")
    assert open_study(dataset=dataset).item_count == 2
    with pytest.raises(InputError, match="too few"):
        open_study(slug="hunt", dataset=dataset, budget=2, hunt="instances")
    make_instance(dataset, key="keyed", scene_key="one", image=first.image, question="Is it big?")
    rule_instance(instance=first, ruling="corrected", answer="no", actor="judge")
    assert labels_of(dataset) == {"first": "no", "keyed": "yes"}


def test_no_count_of_corrections_holds_a_first_label(study, command, tmp_path):
    command("adjudicate", "agreed", "study")
    answer("m", study.dataset.instances.filter(key="agreed"), ["yes"])
    assert command("export", "d", "--format", "jsonl", "--out", tmp_path / "out").json["corrected"] == 0
    assert command("release", "d", "--version", "1", "--out", tmp_path / "release").json["corrected"] == 0
    assert compare_labels(dataset=study.dataset, actor="test").corrected == 0
