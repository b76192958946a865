"""Tables that are added to a dataset, and how they come back."""

import json

import pytest

from pixelproof.apps.catalog.models import Instance, KeptTable, LeftOutRow
from tests.support.importing import write_rows
from tests.support.writing_back import ROWS, rule, take_in, written_back


def test_an_added_table_replaces_no_other_of_its_name(command, source, tmp_path):
    more = [{"id": 8, "question": "More?", "answer": "a"}, {"id": 9, "question": "Less?", "answer": "b"}]
    (batch := tmp_path / "batch").mkdir()
    take_in(command, write_rows(source / "a.jsonl", ROWS[:2]))
    for _ in range(2):
        take_in(command, write_rows(batch / "a.jsonl", more))
    rule("1", "invalid")
    rule("9", "corrected", answer="c")

    tables = tables_written_back(command, tmp_path / "out")
    assert tables == {"a.jsonl": ROWS[1:2], "added-2/batch/a.jsonl": [more[0], more[1] | {"answer": "c"}]}


def test_a_table_that_has_grown_replaces_itself_and_its_rows_are_found(command, source):
    take_in(command, write_rows(source / "a.jsonl", ROWS[1:]))
    take_in(command, write_rows(source / "a.jsonl", ROWS))
    rule("2", "invalid")
    report, files = written_back(command, source)
    assert (report["files"], report["not_written"], report["warnings"]) == (["a.jsonl"], [], [])
    assert list(map(json.loads, files["a.jsonl"].splitlines())) == [ROWS[0], *ROWS[2:]]


def tables_written_back(command, out):
    report = command("export", "d", "--format", "source", "--out", out).json
    assert (report["not_written"], report["warnings"]) == ([], [])
    return {name: list(map(json.loads, (out / name).read_text().splitlines())) for name in report["files"]}


def questions(*numbers, **more):
    return [{"id": each, "question": f"Which is {each}?", "answer": "a", **more} for each in numbers]


@pytest.mark.parametrize(
    ("name", "numbers", "written"),
    [
        ("a.jsonl", (5, 3, 4), {"a.jsonl": (1, 2), "added-3/batch/a.jsonl": (5, 3)}),
        ("b.jsonl", (5, 3, 4), {"a.jsonl": (1, 2), "b.jsonl": (5, 3)}),
        ("a.jsonl", (4, 3, 5, 2, 1), {"a.jsonl": (3, 5, 2, 1)}),
        ("sample.jsonl", (4, 1), {"a.jsonl": (1, 2), "added-2/batch/a.jsonl": (3,)}),
    ],
    ids=["grown", "renamed", "merged", "nothing new"],
)
def test_a_row_that_comes_again_is_written_back_once(command, source, tmp_path, name, numbers, written):
    (batch := tmp_path / "batch").mkdir()
    take_in(command, write_rows(source / "a.jsonl", questions(1, 2)))
    take_in(command, write_rows(batch / "a.jsonl", questions(3, 4)), "--append")
    take_in(command, write_rows(batch / name, questions(*numbers)), "--append")
    rule("4", "invalid")
    tables = tables_written_back(command, tmp_path / "out")
    assert tables == {name: questions(*left) for name, left in written.items()}


def test_two_splits_of_one_table_are_written_back_as_one_table(command, source, tmp_path):
    rows = [*questions(0, split=""), *questions(1, 2, split="train"), *questions(3, 4, split="test")]
    for split in ("train", "test", "train"):
        take_in(command, write_rows(source / "a.jsonl", rows), "--split", split, "--append")
    rule("1", "invalid")
    rule("4", "corrected", answer="b")
    tables = tables_written_back(command, tmp_path / "out")
    assert tables == {"a.jsonl": [rows[0], rows[2], rows[3], rows[4] | {"answer": "b"}]}


def test_a_batch_that_is_added_twice_leaves_its_faulty_row_out_once(command, source, tmp_path):
    (batch := tmp_path / "batch").mkdir()
    take_in(command, write_rows(source / "a.jsonl", questions(1, 2)))
    rows = [*questions(3, answer=""), *questions(4)]
    for _ in range(2):
        take_in(command, write_rows(batch / "a.jsonl", rows), "--faulty", "skip", "--append")
    assert list(LeftOutRow.objects.values_list("key", "after")) == [("3", "2")]


def test_an_update_reads_each_batch_of_one_name_as_it_was_added(command, source):
    for number, key in enumerate(["answer_index", "answer_number", "answer_index"]):
        (batch := source / f"batch{number}").mkdir()
        rows = questions(number, options=["red", "green", "blue"], answer=1)
        take_in(command, write_rows(batch / "a.jsonl", rows), "--append", "--map", f"{key}=answer")
    take_in(command, source, "--update")
    assert list(Instance.objects.order_by("key").values_list("answer", flat=True)) == [
        "green",
        "red",
        "green",
    ]


def test_rows_whose_table_was_never_kept_are_not_left_out_in_silence(command, source):
    take_in(command, write_rows(source / "a.jsonl", questions(1, 2)))
    KeptTable.objects.all().delete()
    Instance.objects.update(source_file="")  # as before sources were kept
    take_in(command, write_rows(source / "b.jsonl", questions(3)), "--append")
    [warning] = written_back(command, source)[0]["warnings"]
    assert "lack at least 2 questions" in warning
