import io
import json
from collections import Counter
from zipfile import ZipFile

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from tests.support.factories import make_dataset, make_instance
from tests.support.finetuning import colours

pytestmark = pytest.mark.django_db


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def taught(row):
    return row["messages"][1]["content"][0]["text"]


def test_it_writes_three_files_with_no_world_or_image_on_both_sides(command, tmp_path):
    dataset = colours()
    make_instance(dataset, key="copy", task="w0", image=Instance.objects.get(key="w1-0").image)
    (made,) = command("split", "colours", "--hold-out-profile", "topology", "--out", tmp_path).json["splits"]
    train, validation, test = (lines(tmp_path / f"{part}.jsonl") for part in ("train", "validation", "test"))
    assert (
        (len(train), len(validation), len(test))
        == (made["train"], made["validation"], made["test"])
        == (7, 1, 8)
    )
    assert ({row["world"] for row in train}, made["test_worlds"]) == ({"w0", "w2"}, ["w1", "w3"])
    assert all((tmp_path / row["images"][0]).stem == row["image_sha256"] for row in test)
    assert all((tmp_path / row["images"][0]).is_file() for row in train + validation + test)
    assert lines(tmp_path / "excluded.jsonl") == [{"id": "copy", "reason": "its image is also held out"}]


def test_it_applies_corrections_and_says_why_it_leaves_instances_out(command, tmp_path):
    dataset = colours(per_world=2)
    Instance.objects.filter(key="w0-0").update(ruling="invalid")
    Instance.objects.filter(key="w0-1").update(ruling="corrected", corrected_answer="red")
    Standing.objects.create(dataset=dataset, task="w2", audit="suspect")
    done = command("split", "colours", "--hold-out-profile", "topology", "--out", tmp_path, as_json=False)
    assert [(row["id"], taught(row)) for row in lines(tmp_path / "train.jsonl")] == [("w0-1", "A")]
    assert "1 (ruled invalid)" in done.out and "2 (its task is suspect)" in done.out


def test_several_splits_get_a_folder_each(command, tmp_path):
    colours()
    command("split", "colours", "--hold-out-worlds", 2, "--splits", 2, "--out", tmp_path)
    first, second = ({row["world"] for row in lines(tmp_path / f"split-{n}" / "test.jsonl")} for n in (1, 2))
    assert (len(first), len(first | second)) == (2, 4)


def test_balancing_moves_the_label_with_its_option_and_leaves_the_test_alone(command, tmp_path):
    colours(answer="red")
    command("split", "colours", "--hold-out-worlds", 1, "--validation", 0, "--balance", "--out", tmp_path)
    train = lines(tmp_path / "train.jsonl")
    assert Counter(map(taught, train)) == {"A": 6, "B": 6}
    assert all(f"{taught(row)}. red" in row["messages"][0]["content"][1]["text"] for row in train)
    assert set(map(taught, lines(tmp_path / "test.jsonl"))) == {"A"}


def test_a_dataset_that_is_not_for_training_is_refused_and_so_are_its_restylings(command, tmp_path):
    make_instance(colours(), draft=make_dataset("drafts").instances.first())
    Dataset.objects.filter(name="drafts").update(not_for_training=True)
    for name in ("drafts", "colours"):
        done = command("split", name, "--hold-out-worlds", 1, "--out", tmp_path / "out")
        assert (done.code, "not for training" in done.err, (tmp_path / "out").exists()) == (2, True, False)


def test_it_needs_something_to_hold_out(command, tmp_path):
    colours()
    assert "what to hold out" in command("split", "colours", "--out", tmp_path).err


def test_the_api_gives_the_same_split_as_a_zip(organiser, run_jobs, command, tmp_path):
    colours()
    order = {"dataset": "colours", "hold_out_worlds": 1, "balance": True}
    job = organiser.post("/api/v1/splits/", order, content_type="application/json").json()
    run_jobs()
    packed = organiser.get(organiser.get(f"/api/v1/jobs/{job['id']}/").json()["result"]["download_url"])
    command("split", "colours", "--hold-out-worlds", 1, "--balance", "--out", tmp_path)
    assert (
        ZipFile(io.BytesIO(packed.getvalue())).read("train.jsonl") == (tmp_path / "train.jsonl").read_bytes()
    )
