import json

import openpyxl
import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.formats.predictions.inspect_logs import zipfile
from tests.support.factories import make_instance

pytestmark = pytest.mark.django_db
SIZES = ["small", "large", "medium"]


def sizes(keys, options=SIZES):
    dataset = Dataset.objects.create(name="sizes")
    for key, right in zip(keys, ("large", "small"), strict=True):
        make_instance(dataset, key=key, options=options, answer=right)


@pytest.fixture
def load(command, tmp_path):
    def run(content, *options, name="p.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return command(
            "predictions", "import", tmp_path / name, "--dataset", "sizes", "--name", "m", *options
        )

    return run


def stored():
    return list(Response.objects.order_by("instance").values_list("status", "answer", "correct"))


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    "content",
    [
        "id,answer\n007,Large.\n8,C\n",
        "My model\n\nID;Prediction\r\n 007 ;B\r\n8;medium\r\n".encode("utf-16"),
        lines({"id": 8, "response": "<answer>medium</answer>"}, {"id": "007", "response": {"answer": "B"}}),
    ],
    ids=["csv", "as a spreadsheet saves it", "json lines"],
)
def test_a_plain_table_is_scored_by_our_parser_and_only_once(load, content):
    sizes(["007", "8"])
    assert load(content).json["imported"] == 2
    assert stored() == [("scored", "large", True), ("scored", "medium", False)]
    assert load(content).json["imported"] == 0


def test_vlmevalkit_letters_follow_the_files_options_and_its_failures_are_failures(load, command, tmp_path):
    sizes(["1", "2"])
    book = openpyxl.Workbook()
    book.active.append(["index", "question", "A", "B", "C", "D", "answer", "prediction"])
    book.active.append([1, "?", "large", "medium", "small", None, "A", "A"])
    book.active.append([2, "?", *SIZES, None, "A", "Failed to obtain answer via API."])
    book.save(tmp_path / "p.xlsx")
    assert load(None, name="p.xlsx").json["format"] == "vlmevalkit"
    assert stored() == [("scored", "large", True), ("failed", "", False)]
    assert command("predictions", "rescore").json == {"responses": 1, "changed": 0}
    assert load("id,answer\n2,small").json["correct"] == 2


def test_lmms_eval_rows_are_matched_by_position(load):
    sizes(["1", "0"])
    rows = lines(
        {"doc_id": 1, "target": "A", "filtered_resps": ["B"]},
        {"doc_id": 0, "target": "large", "filtered_resps": "B"},
    )
    assert load(rows, name="samples.jsonl").json["format"] == "lmms-eval"
    assert stored() == [("scored", "large", True), ("scored", "large", False)]


def test_a_file_with_other_right_answers_is_refused_unless_the_user_insists(load):
    sizes(["a", "b"])
    rows = lines({"doc_id": 0, "target": "small", "filtered_resps": ["A"]})
    assert "its right answer is 'small', but that of 'a' is 'large'" in load(rows, name="s.jsonl").err
    assert load(rows, "--ignore-targets", name="s.jsonl").json["imported"] == 1


@pytest.mark.parametrize("name", ["inspect-mock.json", "inspect-mock.eval"])
def test_real_inspect_logs_score_as_inspect_scored_them(command, shared, name):
    sizes(["size_grid_0000", "size_grid_0001"], options=sorted(SIZES))
    done = command("predictions", "import", shared / "formats" / name, "--dataset", "sizes").json
    assert (done["evaluator"], done["accuracy"]) == ("mockllm/model", 0.5)
    assert stored() == [("scored", "small", False), ("scored", "small", True)]


def test_an_inspect_archive_gives_one_epoch_with_its_errors_and_tokens(load, tmp_path):
    sizes(["1", "2"])
    output = {"completion": "ANSWER: B", "usage": {"input_tokens": 7}}
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": {"model": "x"}}))
        for pk, epoch, rest in (
            (1, 1, {}),
            (1, 2, {"output": output}),
            (2, 2, {"error": {"message": "Boom"}}),
        ):
            archive.writestr(
                f"samples/{pk}_epoch_{epoch}.json", json.dumps({"id": pk, "epoch": epoch} | rest)
            )
    done = load(None, "--epoch", 2, name="log.eval").json
    assert (done["correct"], done["last_error"], done["other_epochs"]) == (1, "Boom", [1])
    assert Response.objects.get(correct=True).input_tokens == 7
    assert "no epoch 3, only 1, 2" in load(None, "--epoch", 3, name="log.eval").err
    assert "damaged" in load((tmp_path / "log.eval").read_bytes()[:200], name="cut.eval").err


@pytest.mark.parametrize(
    ("content", "messages"),
    [
        (
            "id,answer\na,A\nz,B\na,C\n",
            ["row 3: 'sizes' has no instance with the id 'z'", "row 4: 'a' has a second"],
        ),
        ("name,answer\na,A\n", ["--id-column", "name, answer"]),
        ("id,response,output\na,A,B\n", ["response or output"]),
        ("id,question,answer\na,?,large\n", ["like the dataset itself"]),
        ("id,answer\n", ["no predictions"]),
        ("id,prediction\na,\nb,\n", ["no predictions"]),
        ('{"eval": {"model": "x"}, "samples": [3]}', ["not laid out as an Inspect log"]),
    ],
)
def test_every_problem_is_named_and_nothing_is_half_imported(load, content, messages):
    sizes(["a", "b"])
    done = load(content)
    assert (done.code, stored(), Evaluator.objects.count()) == (2, [], 0)
    assert [message for message in messages if message not in done.err] == []


def test_a_stored_reply_is_never_replaced_and_an_import_is_never_called(load, command):
    sizes(["a", "b"])
    load("name,mine\na,B\n", "--id-column", "Name", "--answer-column", "mine")
    assert "already has another reply" in load("id,answer\na,C\n").err
    assert "cannot be asked" in command("evaluate", "sizes", "--model", "m").err
    assert stored() == [("scored", "large", True)]
