"""A column of answers is read in one way, which is chosen from all its rows."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.importing import problems, stored

WORDS, DIGITS, LETTERS = ["cat", "dog", "eel"], ["2", "0", "1"], ["C", "A", "B"]


@pytest.fixture
def load(command, tmp_path):
    def load(rows, *options):
        rows = [row if isinstance(row, dict) else {"options": row[0], "answer": row[1]} for row in rows]
        lines = [json.dumps({"question": f"Question {n}?"} | row) for n, row in enumerate(rows)]
        (tmp_path / "t.jsonl").write_text("\n".join(lines))
        return command("import", tmp_path / "t.jsonl", "--name", "d", "--map", "image=", *options)

    return load


@pytest.mark.parametrize(
    ("rows", "reading", "answers"),
    [
        ([(LETTERS, "A"), (WORDS, "b"), (WORDS, "(C)")], "letters", ["C", "dog", "eel"]),
        ([(["A", "B"], "A")] * 9 + [(["A", "neither"], "B")], "letters", ["A"] * 9 + ["neither"]),
        ([(LETTERS, "A"), (WORDS, "dog")], "texts", ["A", "dog"]),
        ([(DIGITS, 0), (WORDS, 1), (WORDS, "2.0")], "positions from 0", ["2", "dog", "eel"]),
        ([(DIGITS, 0), (["7", "1,250"], 1250.0)], "texts", ["0", "1,250"]),
        ([(WORDS, [0, 2]), (WORDS, [1])], "positions from 0", ["cat, eel", "dog"]),
        ([(WORDS, "A and C"), (["AB", "BC"], "A")], "letters", ["cat, eel", "AB"]),
        ([(["B. subtilis", "E. coli"], "B")], "letters", ["E. coli"]),
        ([(["(B) square", "(A) ring"], "A")], "letters", ["(A) ring"]),
        ([(["2.50", "3.00"], 2.5), ([".5", ".25"], 0.25)], "texts", ["2.50", ".25"]),
        ([(WORDS, n) for n in (1, 3, 3, 3)], "positions from 1", ["cat", "eel", "eel", "eel"]),
        ([{"option_1": "x", "option_2": "y", "answer": n} for n in (1, 2)], "positions from 1", ["x", "y"]),
    ],
)
def test_the_rows_that_can_tell_decide_for_all(load, rows, reading, answers):
    finished = load(rows)
    assert (finished.json["answers_read_as"], stored("answer")) == ({"t.jsonl": reading}, answers)
    assert problems(finished) == []


@pytest.mark.parametrize(
    ("row", "usual", "field", "other"),
    [
        ((LETTERS, "A"), "A", "answer_letter", "C"),
        ((DIGITS, 0), "0", "answer_index", "2"),
        ((WORDS, 1), "dog", "answer_number", "cat"),
    ],
)
def test_where_two_readings_fit_a_row_is_shown_under_both(load, row, usual, field, other):
    asked = load([row])
    [(_, message)] = problems(asked)
    assert (asked.code, stored("answer")) == (2, [])
    assert (
        f": {usual!r}. Choose" in message and f": {other!r}. Choose it with --map {field}=answer" in message
    )
    assert (problems(load([row], "--map", f"{field}=answer")), stored("answer")) == ([], [other])


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ((["7", "8"], 7), (["5", "6", "7"], 1)),
        ((["Q", "P"], "P"), (["P", "Q", "R"], "B")),
        ((WORDS, "A"), (["A", "F"], "F")),
        ((WORDS, 0), (["1", "2", "3"], 3)),
        ((WORDS, "A"), (["x", "", "z"], "B")),
        ((WORDS, "A"), (WORDS, "CAB")),
    ],
)
def test_one_faulty_key_neither_changes_the_reading_nor_is_guessed(load, sound, faulty):
    finished = load([sound] * 9 + [faulty], "--faulty", "keep")
    assert [bool(defect) for defect in stored("defect")] == [False] * 9 + [True], finished.err


def test_hidden_answers_are_never_stored_but_minus_one_may_be_a_number(load):
    rows = [(WORDS, -1), (WORDS, "?"), ([], "?"), ([], -1), (["-1", "1"], -1), ([], 2)]
    assert load(rows, "--faulty", "keep").json["skipped"] == 3
    assert stored("answer") == ["-1", "-1", "2"]


def test_one_odd_answer_leaves_the_others_integers(load):
    load([([], answer) for answer in ("3.0", "1,250", 7, 8, "4.5", "C")] + [([], n) for n in range(20, 40)])
    assert stored("answer_kind")[:6] == ["integer"] * 4 + ["number", "text"]


def test_the_five_fields_of_an_answer_are_read_from_any_table(load):
    row = {
        "answer": "1.5",
        "accepted_answers": "['1.5', '3/2']",
        "unit": "m",
        "precision": 1,
        "tolerance": "5%",
    }
    load([row])
    assert stored(*row, "answer_kind") == [("1.5", ["1.5", "3/2"], "m", 1, 0.05, "number")]


def test_a_tolerance_that_cannot_be_read_is_not_dropped_in_silence(load):
    assert "the tolerance 'about 5' is not a share" in load([{"answer": "1.5", "tolerance": "about 5"}]).err


def test_a_list_of_words_is_asked_about(load):
    assert "--map accepted_answers=answer" in load([([], ["cat", "kitten"])]).err
    load([([], ["cat", "kitten"])], "--map", "accepted_answers=answer")
    assert stored("answer", "accepted_answers") == [("cat", ["cat", "kitten"])]


def test_a_mapping_reaches_nested_fields_and_notices_one_that_is_not_there(load):
    rows = [{"meta": {"Skill": "maps", "gold": [{"text": "x"}, {"text": "y"}]}}]
    assert "'meta.skil', which no row holds" in load(rows, "--map=answer=meta.skil").err
    load(rows, "--map=answer=meta.gold.1.text", "--map=task={meta.skill}!")
    assert stored("answer", "task") == [("y", "maps!")]


def test_a_split_may_be_named_by_a_column(load):
    rows = [{"answer": "?", "split": "test"}, {"answer": "3", "split": "Dev"}]
    assert "There are: dev, test" in load(rows, "--split", "train").err
    assert (load(rows, "--split", "dev").code, stored("answer")) == (0, ["3"])


def test_options_that_happen_to_start_with_letters_do_not_move_a_key(load, command):
    species = ["B. subtilis", "A. thaliana", "C. elegans"]
    load([(species, "A"), (WORDS, "B"), (WORDS, "C")])
    assert stored("answer") == ["B. subtilis", "dog", "eel"]
    command("datasets", "delete", "d")
    assert problems(load([(species, "A")], "--map", "answer_letter=answer")) == []
    assert stored("answer") == ["B. subtilis"]


def test_a_faulty_text_in_capitals_is_not_cut_into_letters(load):
    sides = ["AB", "BC", "CD"]
    finished = load([(sides, "BC"), (WORDS, "dog"), (sides, "AC")], "--faulty", "keep")
    assert stored("answer", "answer_kind")[2] == ("AC", "choice")
    assert problems(finished) == [
        (3, "the answer 'AC' is not among the options 'AB | BC | CD'; kept as defective")
    ]


def test_a_parquet_file_that_cannot_tell_follows_the_others_of_its_dataset(command, tmp_path):
    for subject, options in {"Art": LETTERS, "Biology": WORDS, "Maths": []}.items():
        (tmp_path / "hub" / subject).mkdir(parents=True)
        table = pa.Table.from_pylist([{"question": subject, "options": repr(options), "answer": "A"}])
        pq.write_table(table, tmp_path / "hub" / subject / "dev-00000-of-00001.parquet")
    command("import", tmp_path / "hub", "--name", "d")
    assert stored("answer") == ["C", "cat", "A"]


@pytest.mark.parametrize(
    ("inline", "options"),
    [
        ("A: Point B: left, B: Point C: right, C: none", ["Point B: left", "Point C: right", "none"]),
        ("A: one\ntwo, B: three\nfour", ["one\ntwo", "three\nfour"]),
    ],
)
def test_options_inside_a_question_stay_whole(load, inline, options):
    load([{"question": f"Which?\nOptions: {inline}", "answer": "B"}])
    assert stored("question", "options", "answer") == [("Which?", options, options[1])]


def test_an_answer_that_people_gave_is_neither_hidden_nor_empty(command, tmp_path):
    rows = [
        {"question": f"Is it {said}", "multiple_choice_answer": said, "answers": [said, "bread", said]}
        for said in ("nan", "?", "rice")
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "vqa.parquet")
    command("import", tmp_path / "vqa.parquet", "--name", "d")
    assert stored("answer") == ["nan", "?", "rice"]


def test_accepted_options_that_are_letters_come_back_from_vlmevalkit(load, command, tmp_path):
    load(
        [{"options": ["B", "A", "both"], "answer": "B", "accepted_answers": ["B", "both"]}],
        "--map=answer_text=answer",
    )
    command("export", "d", "--format", "vlmevalkit", "--out", tmp_path / "kit")
    command("import", tmp_path / "kit", "--name", "back")
    assert stored("answer", "accepted_answers", dataset="back") == [("B", ["B", "both"])]
