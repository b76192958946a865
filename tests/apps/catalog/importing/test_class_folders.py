import pytest

from tests.support.benchmark_layouts import PICTURE, build
from tests.support.importing import problems, stored, zipped

PETS = dict.fromkeys(["train/cat/1.png", "train/dog/more/1.png", "val/dog/2.png"], PICTURE)


@pytest.mark.parametrize("packed", [False, True])
def test_folders_are_classes_and_splits_and_paths_are_ids(command, tmp_path, packed):
    source = build(tmp_path / "pets", PETS | {"info.json": {"version": 2}})
    if packed:
        (tmp_path / "pets.zip").write_bytes(zipped(source, prefix="pets-main/"))
    assert (
        command("import", tmp_path / ("pets.zip" if packed else "pets"), "--name", "d").json["recipe"]
        == "classes"
    )
    assert stored("key", "answer", "extra") == [
        (path, path.split("/")[1], {"split": path.split("/")[0]}) for path in PETS
    ]
    assert stored("options", "task") == [(["cat", "dog"], "d")] * 3


def test_one_split_keeps_all_the_classes_and_numbers_are_names(command, tmp_path):
    build(tmp_path, dict.fromkeys(["train/0/a.png", "train/1/a.png", "val/1/a.png", "test/a.png"], PICTURE))
    assert problems(command("import", tmp_path, "--name", "d")) == [(1, "the answer is empty")]
    command("import", tmp_path, "--name", "d", "--split", "val")
    assert stored("key", "options", "answer") == [("val/1/a.png", ["0", "1"], "1")]


def test_beside_a_table_the_folders_are_classes_only_if_the_user_says_so(command, tmp_path):
    build(tmp_path, {"cat/1.png": PICTURE, "dog/1.png": PICTURE, "sizes.jsonl": [{"n": 1}, {"n": 2}]})
    assert "--recipe classes" in command("import", tmp_path, "--name", "d").err
    command("import", tmp_path, "--name", "d", "--recipe", "classes")
    assert stored("key", "source_file") == [("cat/1.png",) * 2, ("dog/1.png",) * 2]


def test_one_folder_of_images_is_no_classes(command, tmp_path):
    build(tmp_path, {"images/1.png": PICTURE, "images/2.png": PICTURE})
    assert "No table was found" in command("import", tmp_path, "--name", "d").err
