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
        ("id,response,output\na,A,B\n", ["response or output", "--answer-column output reads row 2 as 'B'"]),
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
    assert "already has another reply to 1 instance, such as 'a'" in load("id,answer\na,C\n").err
    assert "cannot be asked" in command("evaluate", "sizes", "--model", "m").err
    assert stored() == [("scored", "large", True)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "kit.tsv",
            "index\tA\tB\tC\tanswer\tprediction\n1\tB\tC\tA\tA\tA\n2\tB\tC\tA\tC\tThe answer is C.\n",
        ),
        (
            "samples.jsonl",
            lines(*({"doc_id": at, "target": each, "filtered_resps": each} for at, each in enumerate("AC"))),
        ),
        (
            "log.json",
            json.dumps(
                {
                    "eval": {"model": "x"},
                    "samples": [
                        {
                            "id": pk,
                            "epoch": 1,
                            "choices": list("BCA"),
                            "target": each,
                            "output": {"completion": f"ANSWER: {each}"},
                        }
                        for pk, each in enumerate("AC", 1)
                    ],
                }
            ),
        ),
    ],
    ids=["vlmevalkit", "lmms-eval", "inspect"],
)
def test_a_harnesss_letters_are_positions_even_where_the_options_are_letters(load, command, name, content):
    dataset = Dataset.objects.create(name="sizes")
    for key, right in (("1", "B"), ("2", "A")):
        make_instance(dataset, key=key, options=list("BCA"), answer=right)
    assert load(content, name=name).json["correct"] == 2
    assert command("predictions", "rescore").json["changed"] == 0
    assert load("id,reply\n1,B\n2,A\n", "--name", "plain").json["correct"] == 2
    assert load("id,reply\n1,A\n2,C\n", "--name", "lettered", "--lettered").json["correct"] == 2


def test_the_result_names_lettered_where_it_would_change_an_answer(load, command, tmp_path):
    dataset = Dataset.objects.create(name="sizes")
    for key, options in {"1": ["B", "A"], "2": ["A", "B"], "3": SIZES}.items():
        make_instance(dataset, key=key, options=options, answer=options[0])
    assert load("id,reply\n1,A\n2,A\n3,A\n").json["letters_in_doubt"] == 1
    assert load(None, "--name", "lettered", "--lettered").json["letters_in_doubt"] == 0
    arguments = ("predictions", "import", tmp_path / "p.csv", "--dataset", "sizes", "--name", "again")
    assert "--lettered" in command(*arguments, as_json=False).out


def test_a_letter_after_an_empty_column_keeps_its_meaning(load):
    sizes(["007", "8"], options=["small", "large"])
    assert load("index,A,B,C,prediction\n7,small,,large,C\n8,small\u00a0,large,,A\n").json["correct"] == 2


@pytest.mark.parametrize(("keys", "column"), [(["0", "1"], "index"), (["1", "2"], "id")])
def test_of_index_and_id_the_one_that_fits_is_taken(load, keys, column):
    sizes(keys)
    done = load("index,id,answer,prediction\n0,1,B,B\n1,2,A,A\n").json
    assert (done["matched_by"], done["correct"]) == (column, 2)


def test_an_lmms_samples_own_id_outranks_its_position(load):
    sizes(["a", "b"])
    sample = {"doc_id": 0, "filtered_resps": "A", "acc": {"id": "b", "score": 1.0}}
    done = load(lines(sample), "--verdict-column", "acc.score", name="s.jsonl").json
    assert (done["matched_by"], done["verdicts"], Response.objects.get().instance.key) == ("acc.id", 1, "b")
    assert "no instance with the id 'z'" in load(lines(sample | {"acc": {"id": "z"}}), name="s.jsonl").err


def test_a_position_counts_within_one_split(load):
    dataset = Dataset.objects.create(name="sizes")
    for split, right in (("dev", "large"), ("val", "small")):
        make_instance(dataset, key=split, options=SIZES, answer=right, extra={"split": split})
    sample = {"doc_id": 0, "filtered_resps": "A"}
    assert "holds dev, val" in load(lines(sample), name="s.jsonl").err
    load(lines(sample), "--split", "val", name="s.jsonl")
    load(lines(sample | {"target": "A"}), "--name", "by its target", name="s.jsonl")
    assert [each.instance.key for each in Response.objects.all()] == ["val", "val"]


def test_lmms_lists_of_targets_are_lists_and_its_losses_are_no_replies(load):
    make_instance(Dataset.objects.create(name="sizes"), options=[], answer_kind="text", answer="Big Ben")
    sample = {"doc_id": 0, "target": "['the tower', 'Big Ben']", "filtered_resps": "big ben"}
    assert load(lines(sample), name="s.jsonl").json["correct"] == 1
    for losses in ([["1.5", "False"], ["0.2", "True"]], [1.5, False]):
        assert "log-likelihoods" in load(lines(sample | {"filtered_resps": losses}), name="s.jsonl").err


def test_the_advice_names_what_is_wrong(load):
    sizes(["a", "b"])
    assert "--ignore-targets" not in load("id,answer,reply\na,small,A\nb,large,A\n").err
    assert "--ignore-targets" in load("id,question,answer,reply\na,Is it round?,small,A\n").err
    extra = "id,reply\na,B\nz,B\n"
    assert "--ignore-unknown" in load(extra).err
    assert load("id,reply\nz,B\n", "--ignore-unknown").code == 2
    done = load(extra, "--ignore-unknown").json
    assert (done["imported"], done["unknown"]) == (1, 1)


def test_the_raw_reply_outranks_another_scorers_reading_and_a_file_may_name_its_model(command, tmp_path):
    sizes(["a", "b"])
    (file := tmp_path / "p.jsonl").write_text(
        lines({"id": "a", "model": "x", "response": r"\boxed{B}", "model_answer": "c"})
    )
    done = command("predictions", "import", file, "--dataset", "sizes").json
    assert (done["evaluator"], done["correct"]) == ("x", 1)
