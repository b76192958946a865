import csv
import io
import re

import pytest

from tests.support.factories import make_dataset
from tests.support.reviewed import AGAINST, FINE, reviewed_study
from tests.support.reviewing import cast, open_study


def rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def fetch(client, path):
    reply = client.get(path)
    assert reply.streaming
    return b"".join(reply.streaming_content)


@pytest.fixture
def reviewed():
    dataset = make_dataset(size=1, key="=1+1", options=[], answer_kind="integer", answer="-3")
    first, second = cast(open_study(dataset=dataset, reviewers=["@first", "second"]))
    key = first.review("-3")
    first.verdict(key, ["image", "answer"], note='=HYPERLINK("x"),\nünclear', pin={"x": 0.5, "y": 0.25})
    second.review(None)


def test_reviews_has_its_columns_and_no_formula(reviewed, organiser):
    flagged, unsure = rows(fetch(organiser, "/studies/study/reviews.csv"))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", flagged.pop("submitted_at"))
    assert float(flagged.pop("seconds")) >= 0
    assert list(flagged.items()) == [
        *[("item_id", "'=1+1"), ("world", "shapes"), ("group", "shapes"), ("reviewer", "'@first")],
        *[("answer", "-3"), ("recorded_answer", "-3"), ("answer_matches", "1"), ("valid", "0")],
        *[("flag_instructions", "0"), ("flag_image", "1"), ("flag_answer", "1")],
        ("note", '\'=HYPERLINK("x"),\nünclear'),
        *[("targeted", "0"), ("same_answer", "0"), ("category", ""), ("proof_shown", "0")],
        *[("final_answer", "-3"), ("final_matches", "1"), ("left_out", ""), ("shown_answer", "-3")],
        ("has_verdict", "1"),
    ]
    assert (unsure["answer"], unsure["answer_matches"], unsure["valid"]) == ("", "0", "1")


def test_items_has_each_reviewers_result_and_the_outcome(reviewed, organiser):
    (item,) = rows(fetch(organiser, "/studies/study/items.csv"))
    assert (item["flags_1"], item["valid_2"], item["outcome"]) == ("image answer", "1", "flagged_by_one")


def test_activity_has_earlier_verdicts_and_pins(reviewed, organiser):
    activity = rows(fetch(organiser, "/studies/study/activity.csv"))
    assert [(row["valid"], row["pin_y"]) for row in activity] == [("1", ""), ("0", "0.25"), ("1", "")]


def test_the_admin_the_api_and_the_command_give_the_same_bytes(reviewed, organiser, command, tmp_path):
    assert command("study", "export", "study", "--out", tmp_path).code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["agreement.csv", "items.csv", "reviews.csv"]
    for path in tmp_path.iterdir():
        assert path.read_bytes() == fetch(organiser, f"/studies/study/{path.name}")
        assert path.read_bytes() == fetch(organiser, f"/api/v1/studies/study/csv/{path.stem}/")


@pytest.mark.parametrize("name", ["reviews", "items", "activity"])
def test_pseudonyms_replace_every_name(reviewed, organiser, name):
    data = fetch(organiser, f"/studies/study/{name}.csv?pseudonyms=on")
    assert b"R2" in data
    assert not re.search(rb"first|second\b", data)


@pytest.mark.parametrize("path", ["/studies/study/reviews.csv", "/api/v1/studies/study/csv/reviews/"])
def test_no_means_no(reviewed, organiser, path):
    hidden = {
        word: b"R2" in fetch(organiser, f"{path}?pseudonyms={word}") for word in ("no", "off", "yes", "")
    }
    assert hidden == {"no": False, "off": False, "yes": True, "": True}
    assert organiser.get(f"{path}?pseudonyms=maybe").status_code == 400


def test_the_files_follow_a_ruling_on_the_world(organiser, command):
    study = reviewed_study({"a": AGAINST, "b": (FINE, {"task": "other", "images": 0})})
    study.items.filter(instance__key="b").update(targeted=True)
    command("adjudicate", "world", "study", "shapes", "corrected", "--correct", "yes", "no")
    command("adjudicate", "world", "study", "other", "invalid")

    def cells(name, *columns):
        found = rows(fetch(organiser, f"/studies/study/{name}.csv"))
        return sorted({tuple(row[column] for column in columns) for row in found})

    assert cells("items", "item_id", "world_ruling", "final_answer", "left_out") == [
        ("a", "corrected", "no", ""),
        ("b", "rejected", "", "its task was rejected"),
    ]
    assert cells("reviews", "item_id", "targeted", "answer_matches", "final_matches") == [
        ("a", "0", "0", "1"),
        ("b", "1", "1", ""),
    ]
    assert cells("agreement", "accuracy", "final_accuracy") == [("0.0", "1.0")]
