import pytest

from pixelproof.apps.catalog.models import Dataset
from tests.support.factories import png
from tests.support.importing import make_benchmark, stored


@pytest.fixture
def table(tmp_path):
    (tmp_path / "a.png").write_bytes(png())

    def write(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return tmp_path / "t.csv"

    return write


def test_a_spreadsheets_file_keeps_its_answers_as_typed(command, table):
    answers = ["007", "1.10", "None", "NA", "-3", "=1+1"]
    rows = "".join(f"a.png;Où {n}?;{answer};x\r\n;;;\r\n" for n, answer in enumerate(answers))
    command(
        "import",
        table(f"My quiz\r\n\r\nImage Path;QUESTION; Answer ;My Note\r\n{rows}", "utf-8-sig"),
        "--name",
        "d",
    )
    assert stored("answer") == answers
    assert stored("question", "answer_kind", "extra")[0] == ("Où 0?", "text", {"My Note": "x"})


def test_the_kind_of_answer_is_inferred_per_task(command, tmp_path):
    answers = [("count", 3), ("count", 12), ("path", "3"), ("path", [2, 1]), ("maze", "E-F")]
    table = make_benchmark(tmp_path, [{"task": task, "answer": answer} for task, answer in answers])
    command("import", table, "--name", "d", "--set", "keys.lists=sequence")
    assert stored("answer_kind") == ["integer", "integer", "sequence", "sequence", "set"]
    assert stored("answer")[3] == "2, 1"


def test_fields_can_be_columns_templates_and_constants(command, table):
    pairs = [
        "image={pic}.png",
        "question=Is it {Thing}?",
        "options=x,y",
        "answer_index=at",
        'task="t"',
        "id=",
    ]
    path = table("id,pic,thing,x,y,at\n5,a,red,yes,no,1\n")
    command("import", path, "--name", "d", *(f"--map={pair}" for pair in pairs))
    assert stored("key", "question", "options", "answer", "task") == [
        ("t-1", "Is it red?", ["yes", "no"], "no", "t")
    ]
    assert stored("extra") == [{"id": "5", "pic": "a", "thing": "red"}]


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ("answer=lable", "answer is mapped to 'lable', but the columns are: image, question, says"),
        ("image={nope}.png", "image is mapped to 'nope'"),
        ("anser=says", "no field 'anser'"),
        ("answer", "FIELD=COLUMN"),
        ("task=says", "no column holds the answer"),
    ],
)
def test_a_wrong_mapping_names_its_cause(command, table, pair, cause):
    finished = command("import", table("image,question,says\na.png,q,1\n"), "--name", "d", "--map", pair)
    assert (finished.code, cause in finished.err) == (2, True)


def test_a_value_that_does_not_fit_its_field_is_kept_as_an_extra(command, tmp_path):
    rows = [{"difficulty": 2}, {"difficulty": "hard", "ruling": "invalid", "hint": "Look left."}]
    command("import", make_benchmark(tmp_path, rows), "--name", "d")
    assert stored("difficulty", "ruling", "question", "extra") == [
        (2, "", "How many?", {}),
        (None, "", "Hint: Look left.\nHow many?", {"difficulty": "hard", "ruling": "invalid"}),
    ]


def test_terms_are_set_at_import_and_a_later_import_drops_none(command, tmp_path):
    table = make_benchmark(tmp_path, [{}])
    command("import", table, "--name", "d", "--licence", "CC0", "--credit", "A lab", "--not-for-training")
    command("import", table, "--name", "d", "--licence", "MIT")
    assert Dataset.objects.values_list("licence", "credit", "not_for_training").get() == (
        "CC0\nMIT",
        "A lab",
        True,
    )


def test_a_task_is_one_in_either_form_of_its_accent_and_another_case_is_reported(command, tmp_path):
    table = make_benchmark(tmp_path, [{"task": task} for task in ("caf\xe9", "cafe\u0301", "CAF\xc9")])
    [problem] = command("import", table, "--name", "d").json["problems"]
    assert (problem["row"], problem["blocking"], len(set(stored("task")))) == (3, False, 2)
