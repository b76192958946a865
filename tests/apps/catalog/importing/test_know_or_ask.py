"""Where a file fits two readings that differ, nothing is stored until one is chosen."""

import json
import shlex
from pathlib import Path

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from tests.support.factories import png
from tests.support.importing import problems, stored, write_rows

CASES = Path(__file__).parents[3] / "cases/import"


@pytest.fixture
def load(command):
    return lambda name, *options: command("import", CASES / name, "--name", "d", *options)


@pytest.mark.parametrize(
    ("name", "option", "field", "values"),
    [
        (
            "keys-from-1.csv",
            "--map answer_number=answer",
            "answer",
            ["Paris", "Rome", "Oslo", "Madrid", "Lima"],
        ),
        ("keys-index-numeric.csv", "--map answer_index=answer", "answer", ["2", "3", "4", "2"]),
        (
            "query-beats-sentence.jsonl",
            "--map question=sentence",
            "question",
            ["There are exactly two canoes."],
        ),
        ("decimal-comma-mixed.csv", "--set keys.commas=decimal", "answer", ["1.250", "2.5", "4", "7", "12"]),
        ("decimal-comma-mixed.csv", "--set keys.commas=decimal", "answer_kind", ["number"] * 5),
        ("decimal-comma-mixed.csv", "--set keys.commas=list", "answer_kind", ["sequence"] * 5),
        (
            "interval-as-list.jsonl",
            "--set keys.lists=text",
            "answer",
            [r"[ \frac { 1 } { 2 } , \pi ]", "MILL"],
        ),
        ("interval-as-list.jsonl", "--set keys.lists=text", "accepted_answers", [[], []]),
        ("box.jsonl", "--set keys.lists=text", "answer_kind", ["text"]),
        ("box.jsonl", "--set keys.lists=sequence", "answer_kind", ["sequence"]),
        ("box.jsonl", "--map accepted_answers=answer", "accepted_answers", [["327", "180", "391", "244"]]),
        ("or-in-key.jsonl", "--set 'keys.any_of=<OR>'", "accepted_answers", [["0.5", "1/2"]]),
        ("or-in-key.jsonl", "--set keys.any_of=", "answer", ["0.5<OR>1/2"]),
    ],
)
def test_it_asks_and_the_option_that_it_names_settles_it(load, name, option, field, values):
    asked = load(name)
    assert (asked.code, Dataset.objects.exists(), f"Choose it with {option}\n" in asked.err) == (
        2,
        False,
        True,
    )
    assert (problems(load(name, *shlex.split(option))), stored(field)) == ([], values)


@pytest.mark.parametrize(
    ("name", "options", "rows"),
    [
        (
            "options-in-line.jsonl",
            [],
            [("Which way does the heron face?", ["Upstream", "Downstream"], "Downstream", 0)],
        ),
        (
            "padded-image-id",
            ["--recipe=table", "--map=image=val2017/{image_id:012d}.jpg", "--map=answer=correct_choice_idx"],
            [("What is on the mat?", ["cat", "boot"], key, 1) for key in ("cat", "boot")],
        ),
        ("two-files", ["--map=image="], [("What colour is the van?", [], "teal", 0)]),
        (
            "two-files",
            [
                "--recipe=table",
            ],
            [("What colour is the van?", [], "teal", 0)],
        ),
        ("conversations", [], [("How many oars?", [], "4", 1), ("What colour is the boat?", [], "teal", 1)]),
        (
            "rows-are-arrays.json",
            ["--map=question=0", "--map=answer=2"],
            [("Is the gate open?", [], "Yes", 0), ("Is the gate shut?", [], "No", 0)],
        ),
        ("usual-names", [], [("Which bar is tallest?", [], "Peru", 1)]),
    ],
)
def test_one_reading_needs_no_question(load, name, options, rows):
    assert problems(load(name, *options)) == []
    found = Instance.objects.order_by("pk")
    assert [(each.question, each.options, each.answer, len(each.image_ids)) for each in found] == rows


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("hidden-word.jsonl", [], "this split's answers are hidden"),
        ("cp1251.csv", [], "line 2 is not UTF-8 text. In Excel"),
        ("box.jsonl", ['--map=answer_kind="box"', "--faulty=skip"], "points and boxes are not supported"),
        ("two-files", [], "missing from 'two-files/', 'two-files/images/'"),
    ],
)
def test_a_refusal_names_its_cause(load, name, options, words):
    finished = load(name, *options)
    assert (finished.code, Dataset.objects.exists(), words in finished.err) == (2, False, True)


def test_a_recipe_can_say_that_1_is_yes(load, tmp_path):
    (tmp_path / "r.toml").write_text('[keys.values]\n1 = "yes"\n0 = "no"\n')
    load("coded-yes-no.jsonl", "--recipe", tmp_path / "r.toml")
    assert [each.target.accepts("Yes") for each in Instance.objects.order_by("pk")] == [True, False]


def test_a_terminal_is_asked(command, monkeypatch):
    monkeypatch.setattr("pixelproof.cli.importing._may_ask", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_, **__: 2)
    finished = command("import", CASES / "keys-from-1.csv", "--name", "d")
    assert ("2. positions from 1: 'Paris'" in finished.err, stored("answer")[0]) == (True, "Paris")


def test_columns_that_agree_are_no_rivals_but_a_late_difference_is(command, tmp_path):
    rows = [{"question": f"Q{n}?", "label": "a", "ground_truth": "a"} for n in range(300)]
    assert command("import", write_rows(tmp_path / "t.jsonl", rows), "--name", "d").code == 0
    rows[-1]["label"] = "b"
    [(row, message)] = problems(command("import", write_rows(tmp_path / "t.jsonl", rows), "--name", "e"))
    assert (row, "--map answer=label" in message) == (300, True)


def test_a_file_that_cannot_tell_follows_one_that_can(command, tmp_path):
    for name, keys in {"a": [0, 1], "b": [1, 1]}.items():
        rows = [
            {"question": f"{name}{n}?", "options": ["x", "y"], "answer": key} for n, key in enumerate(keys)
        ]
        write_rows(tmp_path / f"{name}.jsonl", rows)
    assert command("import", tmp_path / "b.jsonl", "--name", "d").code == 2
    assert (command("import", tmp_path, "--name", "d").code, stored("answer")) == (0, ["x", "y", "y", "y"])


def test_questions_in_a_list_and_an_image_column_of_another_name_are_found(command, tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    pairs = [{"question": "Who?", "answer": "Ann"}, {"question": "Where?", "answer": "Oslo"}]
    command(
        "import", write_rows(tmp_path / "t.json", [{"id": 7, "photo": "a.png", "qa": pairs}]), "--name", "d"
    )
    assert stored("key", "answer", "source_part", "extra") == [("7-1", "Ann", 0, {}), ("7-2", "Oslo", 1, {})]
    assert all(stored("image"))


def test_keys_in_a_table_of_their_own_are_joined_unless_an_id_has_two(command, tmp_path):
    write_rows(tmp_path / "questions.jsonl", [{"qid": n, "question": f"Q{n}?"} for n in (1, 2)])
    keys = [{"qid": 2, "answer": "b"}, {"qid": 1, "answer": "a"}]
    write_rows(tmp_path / "keys.jsonl", keys)
    assert (command("import", tmp_path, "--name", "d").json["ignored_files"], stored("answer")) == (
        [],
        ["a", "b"],
    )
    write_rows(tmp_path / "keys.jsonl", [*keys, {"qid": 1, "answer": "c"}])
    assert "several rows could be joined on '1'" in command("import", tmp_path, "--name", "e").err


def test_a_malformed_row_is_a_defective_row(command, tmp_path):
    lines = [json.dumps({"question": f"Q{n}?", "answer": "a"}) for n in range(3)]
    (tmp_path / "t.jsonl").write_text("\n".join([lines[0], lines[1][:-5], lines[2]]))
    assert "1 row is defective" in command("import", tmp_path, "--name", "d").json["advice"]
    result = command("import", tmp_path, "--name", "d", "--faulty", "skip").json
    assert (result["imported"], result["skipped"], stored("source_row")) == (2, 1, [1, 3])


def test_a_question_with_other_distractors_is_reported_as_a_repeat(command, tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    row = {"image": "a.png", "question": "Which animal?", "answer": "cat"}
    rows = [row | {"options": ["cat", other]} for other in ("dog", "eel", "fox")]
    finished = command("import", write_rows(tmp_path / "t.jsonl", rows), "--name", "d")
    assert (finished.json["repeats"], [row for row, _ in problems(finished)]) == (2, [2, 3])


def test_ten_answers_written_into_a_cell_ask_for_vqa_accuracy(command, tmp_path):
    rows = [{"question": "Colour?", "answer": repr(["teal"] * 9 + ["blue"])}]
    assert command("import", write_rows(tmp_path / "t.json", rows), "--name", "d").json["metric"] == "vqa"


@pytest.mark.parametrize(("second", "first_of_it"), [([1, 2, 3], "b-1"), ([3, 4, 5], "3~2")])
def test_files_that_each_count_from_1_get_ids_of_their_own(command, tmp_path, second, first_of_it):
    for name, ids in {"a": [1, 2, 3], "b": second}.items():
        write_rows(
            tmp_path / f"{name}.json", [{"id": n, "question": f"{name}{n}?", "answer": "x"} for n in ids]
        )
    command("import", tmp_path, "--name", "d")
    assert stored("key")[3] == first_of_it
