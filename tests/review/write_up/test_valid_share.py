import pytest

from tests.support.auditing import hunt, quiz
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study
from tests.support.reviewing import cast, open_study


def world(name, *reviews):
    return {f"{name}{at}": (each, {"task": name}) for at, each in enumerate(reviews)}


def shares(command):
    return [share["value"] for share in command("write-up", "study").json["valid_share"].values()]


def test_strata_count_by_their_size_in_the_dataset_and_not_in_the_sample(command):
    reviewed_study(
        world("big", *[FINE] * 8) | world("small", FLAGGED, FLAGGED), stratify_by="world", sample=4
    )
    assert shares(command) == pytest.approx([0.8] * 3)


def test_targeted_and_unfinished_instances_are_left_out(command):
    study = reviewed_study(world("a", FINE, FLAGGED, FLAGGED, FLAGGED[:1], *[[]] * 4))
    study.items.filter(instance__key="a1").update(targeted=True)
    assert shares(command)[0] == 0.5


def test_rulings_move_the_later_shares_and_never_the_first(command):
    reviewed_study(world("a", FLAGGED, FLAGGED, AGAINST, FINE) | world("b", FINE, FINE, FINE, FLAGGED))
    for words, eighths in [
        (["instance", "study", "a0", "valid"], [5, 6, 6]),
        (["instance", "study", "a2", "corrected", "--answer", "no"], [5, 5, 6]),
        (["instance", "study", "b0", "valid"], [5, 5, 6]),
        (["world", "study", "b", "valid"], [5, 6, 7]),
        (["world", "study", "b", "corrected", "--correct", "yes", "no"], [5, 3, 7]),
        (["world", "study", "b", "invalid"], [5, 2, 3]),
    ]:
        command("adjudicate", *words)
        assert [8 * share for share in shares(command)] == pytest.approx(eighths)


def test_a_stratum_without_reviews_is_named_as_a_gap_and_widens_the_whole_datasets_bounds(command):
    reviewed_study(world("a", FINE, FINE, FLAGGED) | world("b", []), stratify_by="world")
    found = command("write-up", "study").json
    share = found["valid_share"]["after"]
    assert (share["value"], share["covered"]) == pytest.approx((2 / 3, 0.75))
    assert share["whole_dataset"] == pytest.approx([0.75 * share["low"], 0.75 * share["high"] + 0.25])
    assert "in 1 of the 2 strata (25.0% of the instances)" in found["methods"]


def test_no_estimate_is_above_what_faults_outside_the_sample_allow(command):
    study = reviewed_study(world("a", *[FINE] * 10), sample=4)
    first, second, *_ = study.dataset.instances.exclude(items__study=study)
    command("adjudicate", "instance", "reviewed", first.key, "corrected", "--answer", "no")
    command("adjudicate", "instance", "reviewed", second.key, "invalid")
    found = command("write-up", "study").json
    ends = {stage: (share["value"], share["high"]) for stage, share in found["valid_share"].items()}
    assert ends == {"before": (1, 1), "after": (0.8, 0.8), "corrected": (0.9, 0.9)}
    assert "dataset's 10 instances, 2 flagged or faulty as recorded and 4 found valid" in found["methods"]


def test_a_correction_in_the_sample_mends_one_instance_and_one_of_a_world_mends_them_all(command):
    study = reviewed_study(world("a", *[AGAINST] * 20), sample=4)
    for item in study.items.all()[:2]:
        command("adjudicate", "instance", "study", item.instance.key, "corrected", "--answer", "no")
    assert shares(command) == pytest.approx([1, 0.5, 0.5 + 2 / 20])
    command("adjudicate", "world", "study", "a", "corrected", "--correct", "yes", "no")
    assert shares(command) == pytest.approx([1, 0, 1])


@pytest.mark.parametrize("stratify_by", ["", "world"])
def test_what_rulings_kept_out_of_the_draw_is_not_valid(command, stratify_by):
    dataset = reviewed_study(world("a", *[[]] * 5) | world("b", *[[]] * 5)).dataset
    command("adjudicate", "world", "study", "b", "invalid")
    command("adjudicate", "instance", "study", "a0", "invalid")
    command("adjudicate", "instance", "study", "a1", "corrected", "--answer", "no")
    study = open_study(slug="next", dataset=dataset, reviews_per_item=1, stratify_by=stratify_by)
    cast(study)[0].review_all()
    found = command("write-up", "next").json
    assert [share["value"] for share in found["valid_share"].values()] == pytest.approx([1, 0.3, 0.4])
    assert "For 1 instance, reviewers were shown the label as earlier rulings" in found["methods"]


def test_a_hunt_that_mended_what_it_found_does_not_call_the_dataset_wholly_valid(command):
    wrong = (3, 17, 22, 41, 58)
    study = open_study(dataset=quiz(60, wrong=wrong), reviewers="A", budget=20, hunt="instances")
    hunt(cast(study)[0], wrong=wrong)
    for number in wrong:
        command("adjudicate", "instance", "study", f"q{number}", "corrected", "--answer", "blue")
    found = command("write-up", "study").json
    before, after, corrected = found["valid_share"].values()
    left = found["hunt"]["remaining"]["value"]
    assert before["high"] == pytest.approx(55 / 60) and after["high"] <= 55 / 60 and left > 0
    assert [after["value"], corrected["value"]] == pytest.approx([(55 - left) / 60, 1 - left / 60], abs=0.001)
    assert found["hunt"]["next_100"]["value"] <= left


def test_it_says_how_many_reviews_a_precision_needs(command):
    reviewed_study(world("a", FINE, FLAGGED))
    need = command("write-up", "study", "--precision", 5).json["precision"]
    assert 384 < need["instances"] < 410 and need["reviews"] == 2 * need["instances"]
    assert "The dataset has only 2" in need["advice"]


def test_it_says_when_no_number_of_reviews_would_do(command):
    reviewed_study(world("a", FINE, FINE) | world("b", FINE, FINE) | world("c", FLAGGED, FLAGGED))
    need = command("write-up", "study", "--precision", 5).json["precision"]
    assert need["reviews"] is None and need["advice"].startswith("No number of reviews of these 3 tasks")


@pytest.mark.parametrize("precision", ["0", "nan", "80"])
def test_an_impossible_precision_is_refused(study, command, organiser, precision):
    assert command("write-up", "study", "--precision", precision).code == 2
    assert organiser.get("/api/v1/studies/study/write-up/", {"precision": precision}).status_code == 400
    assert (
        "from 0.01 to 50"
        in organiser.get("/studies/study/write-up/", {"precision": precision}, follow=True).text
    )


def test_before_any_review_there_is_no_share(study, command, organiser, tmp_path):
    found = command("write-up", "study", "--out", tmp_path / "new" / "paper.zip").json
    assert (found["valid_share"]["before"], found["precision"]) == (None, None)
    assert "there is no valid share" in organiser.get("/studies/study/write-up/").text
