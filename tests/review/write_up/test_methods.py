"""The methods paragraph says what happened, whatever the settings say now."""

import re

import pytest
from django.utils import timezone

from pixelproof.apps.catalog.models import Campaign, Dataset, World
from review.models import Assignment, Item, LogEntry
from review.services.reviewers import manage
from review.services.studies import set_status, update_study
from tests.support.auditing import hunt, quiz, slopes, work
from tests.support.factories import make_dataset, make_instance
from tests.support.forms import form_in
from tests.support.replies import answer
from tests.support.reviewed import FINE, FLAGGED, reviewed_study, said
from tests.support.reviewing import cast, open_study


@pytest.fixture
def methods(command):
    return lambda slug="study": command("write-up", slug).json["methods"]


def test_it_gives_the_sample_the_procedure_and_the_result(command, methods):
    settings = {"sample": 3, "seed": 7, "practice_items": 1, "attention_checks": 1, "guidelines": "Count."}
    study = open_study(size=8, reviewers="ABC", reviews_per_item=3, max_items_per_reviewer=3, **settings)
    for reviewer in cast(study):
        reviewer.review_all()
    command("study", "report", "study")
    set_status(study=study, status="closed", actor="organiser")
    text = methods()
    for fact in (
        "3 instances at random (seed 7) from the 8 distinct instances of the dataset for-study",
        "3 reviewers gave 9 reviews",
        "They had written guidelines",
        "They began with 1 practice item ",
        "1 attention check ",
        "capped at 3 instances",
        "could draw and place tally marks",
        "1 look at results",
        "estimated at 100.0% (95% interval 37.5% to 100.0%)",
    ):
        assert fact in text
    assert "had not closed" not in text


def test_it_claims_nothing_that_did_not_happen(organiser, methods):
    study = reviewed_study({"a": FLAGGED, "b": FINE}, reveal_batch=60, stratify_by="world", categories=True)
    update_study(study=study, actor="organiser", guidelines="Too late.", max_items_per_reviewer=9)
    never = (
        "60",
        "guidelines",
        "cap",
        "practice",
        "attention",
        "strat",
        "excluded",
        "cluster",
        "world",
        "scene",
    )
    assert [word for word in (*never, "kind of fault", "Proofs", "added") if word in methods()] == []
    page = organiser.get("/studies/study/write-up/").text
    assert "weighted by" not in page and "clustered by" not in page and "Whole tasks" in page
    Assignment.objects.update(imported=True)
    assert "imported: 4" in methods() and "locked" not in methods()


@pytest.mark.parametrize(
    ("batch", "words"), [(60, "once 5 answers were locked"), (3, "in batches of 2 to 3")]
)
def test_a_reveal_batch_is_as_large_as_it_was(methods, batch, words):
    (reviewer,) = cast(open_study(size=5, reviewers="A", reviews_per_item=1, reveal_batch=batch))
    while (reply := reviewer.next()).status_code == 200:
        (reviewer.verdict if reply.json()["answered"] else reviewer.answer)(reply.json()["assignment"])
    assert words in methods()


def test_changes_on_the_way_are_told_as_changes(methods):
    study = open_study(size=3, scratch_layer=False)
    cast(study)[0].review()
    update_study(study=study, actor="organiser", guidelines="Count twice.", max_items_per_reviewer=2)
    for status in ("paused", "open", "closed", "open"):
        set_status(study=study, status=status, actor="organiser")
    manage(study=study, action="add", name="C", actor="organiser")
    cast(study)[2].review_all()
    for fact in (
        "guidelines were in place for 2 of the 3 reviews",
        "it was none for 1 review, then 2 for 2 reviews",
        "We added 1 reviewer after",
        "reopened once",
        "no scratch layer",
    ):
        assert fact in methods()


def test_an_older_study_with_no_record_of_its_first_settings_claims_only_what_it_knows(methods):
    study = open_study(size=2)
    LogEntry._base_manager.all().delete()
    cast(study)[0].review()
    update_study(study=study, actor="organiser", guidelines="Count twice.")
    cast(study)[0].review()
    assert "in place for at least 1 of the 2 reviews" in methods()


def test_another_studys_rulings_are_not_this_ones(command, methods):
    dataset = reviewed_study({"a": FLAGGED, "b": FINE}).dataset
    for reviewer in cast(open_study(slug="other", dataset=dataset)):
        reviewer.review_all()
    command("adjudicate", "instance", "study", "a", "invalid")
    assert "1 case for adjudication, which ruled on 1 single instance and changed" in methods()
    assert "Nothing was adjudicated in this study. Rulings made outside" in methods("other")
    assert "After adjudication" not in methods("other")


def test_rulings_from_its_suspects_tab_and_errata_on_its_cases_are_its_own(
    command, organiser, methods, tmp_path
):
    study = reviewed_study({"a": FLAGGED, "b": FINE, "c": FINE, "d": FINE}, ids=["a", "b", "c"])
    set_status(study=study, status="closed", actor="organiser")
    (tmp_path / "errata.csv").write_text("id,ruling\na,invalid\nb,invalid\n")
    command("errata", "import", "reviewed", tmp_path / "errata.csv")
    for link in re.findall(
        r'href="([^"]+)" aria-label="Rule on', organiser.get("/studies/study/suspects/").text
    ):
        assert organiser.post(link, form_in(organiser.get(link)) | {"ruling": "valid"}).status_code == 302
    assert "which ruled on 3 single instances" in methods()
    assert "outside this study apply to 1 single instance" in methods()


def test_a_closed_hunt_stays_as_it_was_when_a_later_study_passes_its_faults(command, methods):
    wrong = (3, 17, 22, 41, 58)
    study = open_study(dataset=quiz(60, wrong=wrong), reviewers="A", budget=15, hunt="instances")
    hunt(cast(study)[0], wrong=wrong)
    set_status(study=study, status="closed", actor="organiser")
    before = command("write-up", "study").json
    assert before["hunt"]["targeted"]["faults"] + before["hunt"]["random"]["faults"] == 5
    for reviewer in cast(open_study(slug="later", dataset=study.dataset, ids=[f"q{n}" for n in (*wrong, 9)])):
        hunt(reviewer)
    command("adjudicate", "instance", "later", "q3", "valid")
    command("adjudicate", "instance", "later", "q9", "rewritten", "--question", "Which?", "--answer", "red")
    command("adjudicate", "world", "later", "task-0", "corrected", "--correct", "red", "blue")
    answer("a later model", list(study.dataset.instances.all()), ["green"] * 61)
    assert command("write-up", "study").json == before
    assert "leave out 3 rulings that other studies" in command("write-up", "study", as_json=False).out


def test_a_ruling_on_a_whole_task_settles_a_hunts_faults(command, methods):
    study = open_study(dataset=quiz(12, wrong=range(12)), reviewers="A", budget=6, hunt="instances")
    hunt(cast(study)[0], wrong=range(12))
    assert "6 of these rest on reviewers' flags, with no ruling yet" in methods()
    command("adjudicate", "world", "study", "task-0", "corrected", "--correct", "red", "blue")
    found = command("write-up", "study").json
    assert "no ruling yet" not in found["methods"] and (found["hunt"]["ruled"], found["hunt"]["unseen"]) == (
        6,
        6,
    )


def test_same_answers_and_categories_are_counted_everywhere(command, organiser, methods):
    text = {"options": [], "answer_kind": "text", "answer": "NYC"}
    rows = {
        "a": ([said("New York", same_answer=True), said("NYC")], text),
        "b": ([said("Boston", "answer", category="wrong_key"), said("NYC")], text | {"images": 0}),
    }
    reviewed_study(rows, categories=True)
    command("adjudicate", "instance", "study", "b", "invalid")
    report = command("study", "report", "study").json
    ways = [report[name]["value"] for name in ("accuracy", "accuracy_with_same_answers", "final_accuracy")]
    assert (ways, report["final_accuracy"]["n"], report["categories"]) == (
        [0.5, 0.75, 0.5],
        1,
        {"wrong_key": 1},
    )
    assert "50.0% of the time, or 75.0% counting 1 answer" in methods() and "wrong key (1)" in methods()
    page = organiser.get("/studies/study/report/").text
    assert "Counting “Same answer” as right" in page and "Wrong key" in page


def test_chosen_ids_estimate_nothing(command, organiser, methods):
    reviewed_study({"a": FLAGGED, "b": FINE, "c": FINE}, ids=["a", "b"])
    found = command("write-up", "study").json
    share = found["valid_share"]["before"]
    assert (share["value"], share["low"], share["whole_dataset"], found["precision"]) == (
        0.5,
        None,
        None,
        None,
    )
    assert "not at random" in methods() and "50.0% (1 of 2)" in methods() and "interval" not in methods()
    assert command("study", "report", "study").json["random_sample"] is False
    assert "chosen by id, not at random" in organiser.get("/studies/study/report/").text
    assert "no random sample" in organiser.get("/studies/study/write-up/").text
    assert organiser.get("/studies/study/write-up.zip").status_code == 200


def test_a_targeted_study_names_its_budget_and_its_fresh_instances(command):
    study = open_study(dataset=slopes("slope", "sound"), budget=10, random_share=0.3, reviews_per_item=1)
    work(cast(study)[0])
    fresh = make_instance(Dataset.objects.create(name="fresh-for-study"))
    Item.objects.create(study=study, instance=fresh, targeted=True)
    found, at_random = command("write-up", "study").json, study.items.filter(targeted=False).count()
    assert 0 < found["instances"] == at_random < study.items.count()
    assert "a budget of 10 reviews and a random share of 30%" in found["methods"]
    assert "1 came fresh from" in found["methods"]


def test_a_hunt_is_told_as_one_and_its_second_reviews_give_no_agreement(command, organiser, methods):
    study = open_study(size=10, budget=8, hunt="instances", second_on_doubt=True)
    first, second = cast(study)
    first.review("no", ["answer"])
    for reviewer in (first, second, first):
        reviewer.review_all()
    text = methods()
    assert "hunt for single faulty instances" in text and "were found faulty" in text
    assert "agreed on validity" not in text and "labels were most in doubt" not in text
    assert command("study", "report", "study").json["hunt"]["second_reviews"] == 1
    assert "The hunt" in organiser.get("/studies/study/report/").text
    head, *rows = b"".join(organiser.get("/studies/study/items.csv").streaming_content).splitlines()
    assert b"reviewer_2" in head and {row.count(b",") for row in rows} == {head.count(b",")}


def test_proofs_are_told_by_their_use(methods):
    world = World.objects.create(slug="shapes", campaign=Campaign.objects.create(name="made up"))
    dataset = make_dataset(size=1, version=world.versions.create(digest="0", files={}))
    cast(open_study(dataset=dataset))[0].review()
    assert "No proof was shown" in methods() and "name of the world" in methods()
    cast(open_study(slug="off", dataset=dataset, proofs=False))[0].review()
    assert "turned off" in methods("off")
    LogEntry._base_manager.all().delete()  # as in a study from before there were proofs
    assert "No proof was shown" in methods("off")
    Assignment.objects.update(proof_shown_at=timezone.now())
    assert "and did in 1 review" in methods()
