import csv

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from review.models import Assignment, LogEntry
from review.services.studies import set_status
from tests.support.factories import make_dataset, make_instance
from tests.support.reviewed import report_of, reviewed_study, said
from tests.support.reviewing import cast, open_study

PUBLISHED = {"profile": (370, 25, 5), "spatial": (183, 13, 4), "feedback": (180, 16, 4)}


@pytest.fixture
def published():
    """The paper's 800 instances, with 1,600 stored reviews that are made up to give its table."""
    dataset = Dataset.objects.create(name="paper")
    image = make_instance(Dataset.objects.create(name="spare")).image
    Instance.objects.bulk_create(
        Instance(dataset=dataset, image=image, key=key, question=key, experiment=name, task=f"w{at % 40}")
        for name, counts in PUBLISHED.items()
        for at in range(sum(counts))
        if (key := f"{name}-{at}")
    )
    study = open_study(dataset=dataset, stratify_by="experiment")
    pair, reviews = list(study.reviewers.all()), []
    for name, (neither, one, both) in PUBLISHED.items():
        flags = [0] * neither + [1] * one + [2] * both
        for at, (item, count) in enumerate(zip(study.items.filter(group=name), flags, strict=True)):
            for place, reviewer in enumerate(pair if at % 2 else pair[::-1]):
                flagged = place < count
                reviews.append(
                    Assignment(
                        item=item, reviewer=reviewer, state="done", valid=not flagged, flag_image=flagged
                    )
                )
    assert len(Assignment.objects.bulk_create(reviews)) == 1600
    return study


def counts(part):
    return part["flagged_by_neither"], part["flagged_by_one"], part["flagged_by_both"]


def test_1600_stored_reviews_give_the_published_table(published, command, organiser, tmp_path):
    report = command("study", "report", "study").json
    assert (report["instances"], counts(report)) == (800, (733, 54, 13))
    assert {group["group"]: counts(group) for group in report["groups"]} == PUBLISHED
    assert report["validity"]["percent_agreement"]["value"] == pytest.approx(0.9325)
    assert report["validity"]["percent_agreement"] == pytest.approx(report["percent_agreement"])
    assert round(report["validity"]["cohen_kappa"]["value"], 2) == 0.29
    assert round(report["validity"]["gwet_ac1"]["value"], 2) == 0.93
    assert report["validity"]["gwet_ac1"]["clustered_low"] < report["validity"]["gwet_ac1"]["low"]
    assert report["flag_agreement"]["value"] == pytest.approx(0.325)
    assert "93.25%" in organiser.get("/studies/study/report/").text
    assert "93.25%" in command("study", "report", "study", as_json=False).out
    command("study", "export", "study", "--out", tmp_path)
    with (tmp_path / "agreement.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[-1][:6] == ["total", "800", "733", "54", "13", "0.9325"]


def test_the_report_takes_the_same_few_queries_at_any_size(published, django_assert_max_num_queries):
    with django_assert_max_num_queries(16):
        report_of(published)


def test_a_study_with_no_reviews_says_why_nothing_is_defined(study, organiser):
    report = report_of(study)
    assert (report["instances"], report["unfinished"]) == (0, 4)
    assert all(each["value"] is None and each["reason"] for each in report["validity"].values())
    assert "No instance is fully reviewed yet" in organiser.get("/studies/study/report/").text


def test_no_flags_at_all_is_perfect_agreement_on_two_categories(study, first, second):
    first.review_all()
    second.review_all()
    validity = report_of(study)["validity"]
    assert [validity[name]["value"] for name in ("percent_agreement", "gwet_ac1", "pabak")] == [1, 1, 1]
    assert validity["gwet_ac1"]["low"] < 1
    assert "Every rating is the same" in validity["cohen_kappa"]["reason"]


def test_validity_answers_and_accuracy_are_three_things(study, first, second):
    first.review_all(answer="no", flags=["answer"])
    second.review_all(answer="no")
    report = report_of(study)
    assert report["validity"]["percent_agreement"]["value"] == 0
    assert report["answers"]["percent_agreement"]["value"] == 1
    assert report["accuracy"]["value"] == 0
    assert report["pairs"][0]["table"] == [[0, 0], [4, 0]]
    assert {use["flag"]: use["reviews"] for use in report["flags"]} == {
        "instructions": 0,
        "image": 0,
        "answer": 4,
    }
    assert [each["flag_rate"]["value"] for each in report["reviewers"]] == [1, 0]


def offering(options, agreeing, differing):
    fields = {"options": options, "answer": options[0], "images": 0}
    pairs = [options[:1] * 2] * agreeing + [options[:2]] * differing
    return [(list(map(said, pair)), fields) for pair in pairs]


def answers_of(*questions):
    rows = {
        f"q{at}": (reviews, fields | {"question": f"{at}?"}) for at, (reviews, fields) in enumerate(questions)
    }
    return report_of(reviewed_study(rows))["answers"]


def test_chance_agreement_on_answers_comes_from_each_questions_own_options(command, organiser):
    own_options = [[f"{letter}{at}" for letter in "abcd"] for at in range(50)]
    found = answers_of(*(offering(each, at < 39, at >= 39)[0] for at, each in enumerate(own_options)))
    assert (found["percent_agreement"]["value"], round(found["pabak"]["value"], 2)) == (0.78, 0.71)
    pooled = [found[name] for name in ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")]
    assert all(each["value"] is None and "same options" in each["reason"] for each in pooled)
    assert "PABAK                 0.71" in command("study", "report", "study", as_json=False).out
    assert "0.71 (0.53 to 0.83)" in organiser.get("/studies/study/write-up/").text


def test_an_open_question_enters_the_percentage_and_no_coefficient():
    typed = ([said("3"), said("three")], {"options": [], "answer_kind": "integer", "answer": "3"})
    found = answers_of(*offering(["a", "b"], 1, 1), *offering(["a", "b", "c", "d"], 2, 0), typed)
    assert (found["percent_agreement"]["value"], found["pabak"]["n"]) == (0.8, 4)
    assert found["pabak"]["value"] == pytest.approx((3 / 4 - 3 / 8) / (1 - 3 / 8))


def test_questions_with_the_same_options_in_any_order_get_every_coefficient():
    found = answers_of(*offering(["a", "b", "c"], 3, 1), *offering(["b", "a", "c"], 4, 0))
    chance = 1 - (7 / 16) ** 2 - (9 / 16) ** 2
    assert found["pabak"]["value"] == pytest.approx((7 / 8 - 1 / 3) / (2 / 3))
    assert found["fleiss_kappa"]["value"] == pytest.approx(1 - (1 / 8) / chance)
    assert found["gwet_ac1"]["value"] == pytest.approx((7 / 8 - chance / 2) / (1 - chance / 2))


def test_a_second_review_on_doubt_gives_no_agreement_and_no_second_try():
    study = open_study(size=10, budget=8, hunt="instances", second_on_doubt=True, random_share=0.9)
    first, second = cast(study)
    first.review_all(answer="no")
    second.review_all()
    report = report_of(study)
    assert report["hunt"]["second_reviews"] and report["pairs"] == []
    assert report["validity"]["pabak"]["value"] is report["answers"]["pabak"]["value"] is None
    seen_first = study.items.filter(targeted=False, assignments__reviewer=first.row).count()
    assert report["accuracy"]["value"] == pytest.approx(1 - seen_first / report["instances"])


def test_skips_and_half_done_instances_are_counted_and_are_no_label(study, first, second):
    first.review_all(flags=["image"])
    second.skip(second.take())
    second.review()
    second.answer(second.take())
    report = report_of(study)
    assert (report["instances"], counts(report), report["skipped"], report["unfinished"]) == (
        1,
        (0, 1, 0),
        1,
        3,
    )


def test_with_three_reviews_the_table_reads_none_some_all(organiser):
    study = open_study(dataset=make_dataset(size=2), reviewers="ABC", reviews_per_item=3)
    for reviewer, flags in zip(cast(study), (["image"], ["image"], []), strict=True):
        reviewer.review_all(flags=flags)
    report = report_of(study)
    assert counts(report) == (0, 2, 0)
    assert report["percent_agreement"]["value"] == pytest.approx(1 / 3)
    assert (report["validity"]["cohen_kappa"]["value"], len(report["pairs"])) == (None, 3)
    assert "Flagged by<br>some" in organiser.get("/studies/study/report/").text


def test_every_look_at_an_open_studys_results_is_logged(study, organiser, command, tmp_path):
    def look_everywhere():
        for path in ("report/", "items.csv"):
            organiser.get(f"/studies/study/{path}")
        for path in ("report/", "csv/reviews/"):
            organiser.get(f"/api/v1/studies/study/{path}")
        command("study", "report", "study")
        command("study", "export", "study", "--out", tmp_path)
        organiser.get("/studies/study/")
        return LogEntry.objects.filter(action="looked at results").count()

    assert look_everywhere() == 6
    set_status(study=study, status="closed", actor="test")
    assert look_everywhere() == 6
    for change in (LogEntry.objects.all().delete, LogEntry.objects.first().delete, LogEntry.objects.update):
        with pytest.raises(TypeError, match="append-only"):
            change()


def test_an_export_replaces_its_own_tables_and_no_other_file_of_their_name(command, tmp_path):
    export = ("study", "export", open_study().slug, "--out", tmp_path)
    assert [command(*export).code, command(*export, "--pseudonyms").code] == [0, 0]
    (own := tmp_path / "items.csv").write_text(mine := "id,question,answer\na,2+2?,4\n")
    refused = command(*export)
    assert refused.code == 2 and "items.csv is there already" in refused.err
    assert own.read_text() == mine
