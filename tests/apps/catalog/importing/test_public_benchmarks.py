import hashlib
import json

import pytest

from pixelproof.apps.catalog.models import Dataset
from tests.support.importing import stored


@pytest.mark.parametrize("name", ["puzzlevqa", "algopuzzlevqa"])
def test_a_folder_of_tasks_comes_in_whole_and_in_order(command, shared, name):
    folder = shared / "benchmarks" / name
    result = command("import", folder, "--name", "d").json
    expected = [
        (path.stem, row["question"].strip(), list(map(str, row["options"])), str(row["answer"]), row["image"])
        for path in sorted(folder.glob("*.json"))
        for row in map(json.loads, path.read_text().splitlines())
    ]
    assert (result["imported"], result["problems"]) == (12, [])
    assert stored("task", "question", "options", "answer", "image") == [
        (*row[:4], hashlib.sha256((folder / row[4]).read_bytes()).hexdigest()) for row in expected
    ]
    assert all(extra.keys() & {"caption", "solution"} for extra in stored("extra"))
    assert Dataset.objects.get().licence == "MIT License"


def test_nlvr_comes_in_with_a_path_template(command, shared):
    mapping = ["--map", "image=images/{directory}/{split}-{identifier}-0.png", "--map", "options=true|false"]
    assert (
        command("import", shared / "benchmarks/nlvr/dev.json", "--name", "d", *mapping).json["imported"] == 12
    )
    key, answer, options, extra = stored("key", "answer", "options", "extra")[0]
    assert (key, answer, options, extra["evals"]["r1"]) == ("1572-0", "true", ["true", "false"], "true")


def test_an_image_folder_and_its_parquet_hold_the_same_instances(command, shared):
    assert command("import", shared / "formats/imagefolder", "--name", "d").json["imported"] == 2
    again = command("import", shared / "formats/hf-embedded.parquet", "--name", "d").json
    assert (again["imported"], again["already_there"]) == (0, 2)
    assert stored("answer", "extra") == [("large", {"split": "test"}), ("small", {"split": "test"})]
