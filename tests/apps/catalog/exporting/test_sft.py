import json

from pixelproof.apps.catalog.models import Dataset, Standing
from tests.support.factories import make_instance


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_it_applies_corrections_and_lists_what_it_leaves_out(db, export):
    dataset = Dataset.objects.create(name="d")
    make_instance(dataset, key="bad", ruling="invalid")
    make_instance(dataset, key="mended", ruling="corrected", corrected_answer="no")
    make_instance(dataset, key="doomed", task="wrong")
    Standing.objects.create(dataset=dataset, task="wrong", ruling="rejected")
    out = export("sft")
    [row] = lines(out / "train.jsonl")
    user, assistant = row["messages"]
    assert user["content"][0] == {"type": "image"}
    assert user["content"][1]["text"].startswith("Is it round?\nOptions:\nA. yes\nB. no\n")
    assert assistant == {"role": "assistant", "content": [{"type": "text", "text": "B"}]}
    assert [out / name for name in row["images"]] == list((out / "images").iterdir())
    assert lines(out / "excluded.jsonl") == [
        {"id": "bad", "reason": "ruled invalid"},
        {"id": "doomed", "reason": "its task was rejected"},
    ]


def test_it_refuses_a_dataset_that_is_not_for_training(command, tmp_path):
    make_instance(Dataset.objects.create(name="d", not_for_training=True))
    finished = command("export", "d", "--format", "sft", "--out", tmp_path / "out")
    assert (finished.code, "not for training" in finished.err, (tmp_path / "out").exists()) == (
        2,
        True,
        False,
    )


def test_a_restyled_image_needs_a_ruling(command, tmp_path):
    dataset, draft = Dataset.objects.create(name="d"), make_instance(Dataset.objects.create(name="drafts"))
    make_instance(dataset, key="unseen", draft=draft)
    make_instance(dataset, key="passed", draft=draft, ruling="valid")
    assert command("export", "d", "--format", "sft", "--out", tmp_path / "out").json["instances"] == 1
    assert [row["id"] for row in lines(tmp_path / "out" / "excluded.jsonl")] == ["unseen"]


def test_it_also_comes_as_prompt_and_completion_with_a_place_for_each_image(db, export):
    make_instance(Dataset.objects.create(name="d"), images=2)
    [whole], [row] = (lines(export(name, out=name) / "train.jsonl") for name in ("sft", "sft-completion"))
    assert "messages" not in row  # TRL would prefer it
    assert row["prompt"] + row["completion"] == whole["messages"]
    assert row["prompt"][0]["content"].count({"type": "image"}) == len(row["images"]) == 2
