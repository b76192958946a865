"""Which column, row and file of other tools' results is a model's reply."""

import json
import shutil
from pathlib import Path

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator, Response
from tests.support.factories import make_instance

pytestmark = pytest.mark.django_db
CASES = Path(__file__).parents[2] / "cases"


def keyed(**answers):
    dataset = Dataset.objects.create(name="d")
    for key, answer in answers.items():
        make_instance(
            dataset, key=key, question=f"What is {key}?", options=[], answer_kind="text", answer=answer
        )
    return dataset


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def right_by_model(done):
    return {each["evaluator"]: each["correct"] for each in done.json["models"]}


@pytest.fixture
def load(command, tmp_path):
    def run(content, *options, name="m", **how):
        path = content
        if not isinstance(content, Path):
            (path := tmp_path / "p.txt").write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return command("predictions", "import", path, "--dataset", "d", "--name", name, *options, **how)

    return run


def test_a_gold_column_is_not_the_reply_and_the_result_names_the_column(load):
    keyed(a="5", b="6")
    done = load(CASES / "predictions/sums-gold-column.csv").json
    assert (done["correct"], done["answer_column"]) == (0, "model_output")
    assert "'model_output'" in load(CASES / "predictions/sums-gold-column.csv", as_json=False).out


@pytest.mark.parametrize("columns", ["answer,said", "completion,pred", "output,generation", "text,label"])
def test_where_two_columns_could_be_the_reply_it_asks(load, columns):
    keyed(a="5")
    done = load(f"id,{columns}\na,5,dunno\n")
    first, second = columns.split(",")
    assert (done.code, Response.objects.count()) == (2, 0)
    assert f"--answer-column {first} reads row 2 as '5'" in done.err
    assert f"--answer-column {second} reads row 2 as 'dunno'" in done.err


def test_a_later_file_fills_in_failed_calls(load):
    keyed(q0="Tesco", q1="Nike", q2="Dune", q3="Oslo")
    done = load(CASES / "predictions/signs-failed-calls.jsonl").json
    assert (done["correct"], done["scored"], done["failed"]) == (1, 1, 3)
    done = load(lines({"doc_id": 1, "filtered_resps": "Nike"}, {"doc_id": 0, "filtered_resps": "Tesco"})).json
    assert (done["imported"], done["correct"], done["failed"]) == (1, 2, 2)
    assert load(CASES / "predictions/signs-failed-calls.jsonl").json["imported"] == 0


def test_a_whole_reply_takes_the_place_of_one_that_a_cell_or_a_token_limit_cut(load):
    keyed(a="x", b="y")
    done = load(f"id,prediction,finish_reason\na,{'z' * 32_767},\nb,Hm,length\n").json
    assert (done["failed"], done["incomplete"], done["scored"]) == (1, 1, 0)
    assert load("id,prediction\na,x\nb,y\n").json["correct"] == 2


def test_a_log_with_a_row_for_each_filter_gives_the_reply_itself(load):
    keyed(a="x")
    row = {"doc_id": 0, "resps": [["Answer: x"]]}
    rows = [
        row | {"filter": "strict", "filtered_resps": ["[invalid]"], "match": 0},
        row | {"filter": "loose", "filtered_resps": ["x"], "match": 1},
    ]
    assert load(lines(*rows)).json["correct"] == 1
    assert "--filter strict or --filter loose" in load(lines(*rows), "--verdict-column", "match").err
    assert (
        load(lines(*rows), "--verdict-column", "match", "--filter", "strict", name="n").json["correct"] == 0
    )
    assert "only strict, loose" in load(lines(*rows), "--filter", "other").err


def test_llavas_answer_file_needs_no_option(load):
    keyed(a="x")
    row = {
        "question_id": "a",
        "prompt": "?",
        "text": "x",
        "answer_id": "Zq",
        "model_id": "llava",
        "metadata": {},
    }
    assert right_by_model(load(lines(row), name="")) == {"llava": 1}
    assert load(lines({"question_id": "a", "text": "x"})).json["correct"] == 1


def test_a_table_may_hold_several_models_in_columns_or_in_rows(load):
    keyed(a="x", b="y")
    wide = "id,answer,Big Model,small\na,x,x,x\nb,y,y,x\n"
    assert "--answer-column 'Big Model'" in load(wide, name="").err
    done = load(wide, "--answer-column", "Big Model", "--answer-column", "small", name="")
    assert (right_by_model(done), done.json["imported"]) == ({"Big Model": 2, "small": 1}, 4)
    assert right_by_model(load("id,model,reply\na,p,x\na,q,y\n", name="")) == {"p": 1, "q": 0}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_of_results_takes_one_command(load, tmp_path, zipped):
    keyed(a="x", b="y")
    files = {
        "plain.csv": "id,reply\na,x\nb,x\n",
        "direct.csv": "id,model,reply\na,same,x\n",
        "cot.csv": "id,model,reply\na,same,y\n",
        "org__lm/2026_samples_d.jsonl": lines({"doc_id": 1, "target": "y", "filtered_resps": "y"}),
        "org__lm/2026_samples_other.jsonl": lines({"doc_id": 1, "target": "cat", "filtered_resps": "cat"}),
        "org__lm/2026_results.json": json.dumps({"results": {"d": {"acc": 1}}, "configs": {}}, indent=2),
        "kit/T2026/kit_d.tsv": "index\tprediction\na\tx\nb\ty\n",
        "kit/T2026/kit_d_acc.csv": "split,Overall\nnone,1.0\n",
    }
    for name, content in files.items():
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_text(content)
    path = (
        Path(shutil.make_archive(tmp_path / "all", "zip", tmp_path / "out")) if zipped else tmp_path / "out"
    )
    done = load(path, name="")
    assert not done.err
    assert right_by_model(done) == {"plain": 1, "direct": 1, "cot": 0, "org__lm": 1, "kit": 2}
    assert len(done.json["other_files"]) == 3


def test_one_bad_file_keeps_a_whole_folder_out(load, tmp_path):
    keyed(a="x")
    (tmp_path / "good.csv").write_text("id,reply\na,x\n")
    (tmp_path / "twice.csv").write_text("id,reply\na,x\na,y\n")
    assert "twice.csv, row 3" in load(tmp_path, name="").err
    assert not Evaluator.objects.exists()


def test_a_row_that_the_import_left_out_blocks_nothing_and_keeps_its_position(load, command, tmp_path):
    rows = [
        {"id": key, "question": f"Which is {key}?", "options": ["x", "y"], "answer": "xy"[at % 2]}
        for at, key in enumerate("abcde")
    ]
    rows[0]["answer"] = "no option"
    source = lines(*rows).replace('"id": "c"', '"id": "c" oops')
    (tmp_path / "d.jsonl").write_text(source)
    for _ in range(2):
        assert (
            command("import", tmp_path / "d.jsonl", "--name", "d", "--map", "image=", "--faulty", "skip").code
            == 0
        )
    done = load("id,reply\na,x\nb,y\nc,x\nd,y\ne,x\n").json
    assert (done["correct"], done["never_imported"], done["unknown"]) == (3, 2, 0)
    samples = [{"doc_id": at, "filtered_resps": reply} for at, reply in enumerate("xyxyx")]
    assert load(lines(*samples), name="by position").json["correct"] == 3
    assert "no instance with the id" in load("id,reply\nb,y\nc,x\nz,x\n", name="other").err


def test_a_position_is_the_rows_place_in_its_source(load):
    for place, instance in zip((2, 1), keyed(a="x", b="y").instances.order_by("pk"), strict=True):
        instance.source_file, instance.source_row = "d.csv", place
        instance.save()
    assert load(lines({"doc_id": 0, "filtered_resps": "y"})).json["correct"] == 1


def test_yes_and_no_for_keys_of_0_and_1_asks_unless_a_recipe_says_which_is_which(load, command):
    source = ("import", CASES / "import/coded-yes-no.jsonl", "--name", "d", "--map", "image=")
    command(*source, "--set", "keys.values.1=yes", "--set", "keys.values.0=no")
    assert load(CASES / "import/coded-yes-no.jsonl").json["correct"] == 2
    assert load("id,answer,prediction\n1,1,Yes\n2,0,Yes\n", name="with keys").json["correct"] == 1
    assert "its right answer is '0'" in load("id,answer,prediction\n1,0,Yes\n", name="other keys").err
    Dataset.objects.update(name="with a recipe")
    command(*source)
    done = load(CASES / "import/coded-yes-no.jsonl")
    assert (done.code, Response.objects.filter(instance__dataset__name="d").count()) == (2, 0)
    assert "keys.values.1=yes" in done.err
    assert load("id,reply\n1,1\n2,0\n").json["correct"] == 2


def test_a_benchmark_whose_keys_are_positions_is_answered_in_positions(load, command, tmp_path):
    (tmp_path / "d.jsonl").write_text(
        lines({"id": 7, "question": "Which?", "options": list("BCA"), "key": "C"})
    )
    command("import", tmp_path / "d.jsonl", "--name", "d", "--map", "image=", "--map", "answer_letter=key")
    done = load("id,reply\n7.0,C\n").json
    assert (done["correct"], done["letters_in_doubt"], Response.objects.get().answer) == (1, 0, "A")


def test_text_that_is_not_unicode_needs_its_encoding(load):
    keyed(a="кот")
    content = "id,reply\na,кот\n".encode("cp1251")
    assert "--encoding" in load(content).err
    assert load(content, "--encoding", "cp1251").json["correct"] == 1


def test_predictions_can_be_deleted_and_paid_replies_only_on_request(load, command, evaluate, model_server):
    keyed(a="x")
    load("id,reply\na,wrong\n", name="mine")
    evaluate("d")
    assert command("predictions", "delete", "d", "--model", "mine").json["deleted"] == 1
    assert list(Evaluator.objects.values_list("name", flat=True)) == ["m"]
    assert "--with-paid-replies" in command("predictions", "delete", "d", "--model", "m").err
    assert command("predictions", "delete", "d", "--model", "m", "--with-paid-replies").json["deleted"] == 1
    assert "has no responses" in command("predictions", "delete", "d", "--model", "m").err
    assert load("id,reply\na,x\n", name="mine").json["correct"] == 1
