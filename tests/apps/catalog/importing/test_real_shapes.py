"""Small files with invented content, each in the shape of a published benchmark."""

from pathlib import Path

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from tests.support.importing import stored

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def load(command):
    def load(name, *options):
        [path] = CASES.glob(f"*/{name}")
        return command("import", path, "--name", "d", *options)

    return load


@pytest.mark.parametrize(
    ("name", "answers", "images"),
    [
        ("several-images.jsonl", ["no", "<image 2>"], [2, 3]),
        ("text-only-row.jsonl", ["red", "4"], [1, 0]),
        ("options-are-letters.jsonl", ["B", "top"], [1, 1]),
        ("select-several.jsonl", ["red", "It is round, It is green"], [1, 1]),
        ("commas-in-options.csv", ["(1, 2)"], [1]),
        ("numbers-as-saved.csv", ["1", "0", "1250"], [1, 1, 1]),
        ("repeated-option.jsonl", ["red", "green"], [1, 1]),
        ("option-none.tsv", ["None"], [1]),
        ("position_words", ["shed", "run"], [1, 0]),
        ("letter_blank_option", ["root"], [1]),
        ("letter_options_mixed", ["Q", "2x"], [1, 1]),
        ("mmmu_val", ["bowline", "same"], [1, 2]),
        ("mmmu_single", ["bowline", "0.75"], [1, 1]),
        ("vqav2", ["kite"], [1]),
        ("textvqa", ["acme co"], [1]),
        ("mmstar", ["B. a boat", "a cart"], [1, 1]),
        ("vk_multi.tsv", ["x>1, x>2"], [1]),
        ("vk_with_id.tsv", ["bowline", "bowline"], [1, 1]),
    ],
)
def test_it_imports_with_no_option_and_with_the_keys_that_were_meant(load, name, answers, images):
    assert load(name).code == 0
    instances = list(Instance.objects.order_by("pk"))
    assert [len(each.image_ids) for each in instances] == images
    for instance, answer in zip(instances, answers, strict=True):
        assert instance.target.accepts(instance.form.parse(answer))


@pytest.mark.parametrize(
    ("name", "options", "field", "values"),
    [
        ("inline-options.csv", ["--map=image={Index}.png"], "options", [["Red", "Green"]] * 2),
        ("windows-1251.csv", ["--encoding=cp1251"], "question", ["Сколько кругов?"]),
        ("answer-past-options.jsonl", ["--faulty=skip"], "key", ["ok"]),
        ("position_numeric", ["--map=answer_index=answer"], "answer", ["2", "3", "4"]),
        ("mmmu_splits", ["--split=validation"], "key", ["validation_Knots_1"]),
        ("mmmu_splits", ["--faulty=keep"], "key", ["validation_Knots_1"]),
        ("letter_blank_option", [], "options", [["stem", "", "root", "leaf"]]),
        ("mathvista", [], "unit", ["cm", ""]),
        ("mathvista", [], "precision", [1, None]),
        ("mmbench_hf", [], "options", [["sand", "pond"], ["sand", "pond", "rain"]]),
        ("mmbench_hf", [], "question", ["Which is wet?", "Which is dry?"]),
        ("mmstar", [], "question", ["What is shown?"] * 2),
        ("configs", ["--split=train"], "task", ["Alpha", "Beta"]),
        ("vk_circular.tsv", [], "scene_key", ["5", "5"]),
        ("textvqa", [], "dataset__metric", ["vqa"]),
        ("textvqa", ["--metric=anls"], "dataset__metric", ["anls"]),
    ],
)
def test_a_field_is_as_it_was_meant(load, name, options, field, values):
    assert load(name, *options).code == 0
    assert stored(field) == values


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("text-only-row.jsonl", 0, "row 2: the row has no image"),
        ("options-are-letters.jsonl", 0, "read as the options' letters"),
        ("position_numeric", 2, "--map answer_index=answer"),
        ("windows-1251.csv", 2, "line 2 is not UTF-8"),
        ("question-in-image.jsonl", 2, "constant question"),
        ("answer-past-options.jsonl", 2, "--faulty keep"),
        ("no-answers.jsonl", 2, "this split's answers are hidden"),
        ("classlabel_hidden", 2, "this split's answers are hidden"),
        ("mmmu_splits", 2, "--split (validation)"),
    ],
)
def test_the_user_is_told(load, name, code, words):
    finished = load(name)
    assert (finished.code, Dataset.objects.exists()) == (code, not code)
    assert words in finished.out + finished.err


def test_a_key_past_the_options_is_kept_as_a_finding(load):
    assert load("answer-past-options.jsonl", "--faulty=keep").json["defective"] == 1
    [sound, (answer, defect)] = stored("answer", "defect")
    assert (sound, answer, "not among the options" in defect) == (("red", ""), "E", True)
