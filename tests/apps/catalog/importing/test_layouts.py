import base64
import hashlib
import json

import pyarrow
import pyarrow.parquet
import pytest

from pixelproof.apps.catalog.models import Dataset
from tests.support.factories import png
from tests.support.importing import problems, stored, zipped


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def activevision(tmp_path):
    root, image = tmp_path / "av", png()
    (root / "data/annotations").mkdir(parents=True)
    (root / "data/m.png").write_bytes(image)
    (root / "data/annotations/maze.jsonl").write_text('{"id": "m0", "openings": ["E", "F"]}\n')
    (root / "croissant.json").write_text('{"license": "CC BY 4.0", "creator": [{"name": "A lab"}]}')
    row = {"id": "m0", "task": "maze", "category": "Traversal", "question": "Which?", "answer": "E-F"}
    manifest = [row | {"image": "data/m.png", "image_sha256": sha256(image)}]
    (root / "data/manifest.json").write_text(json.dumps(manifest, indent=2))
    (root / "data/metadata.jsonl").write_text(json.dumps(row | {"file_name": "m.png"}))
    return root


@pytest.mark.parametrize("form", ["folder", "zip", "manifest", "image folder"])
def test_activevision_keeps_annotations_and_terms_and_is_not_for_training(command, activevision, form):
    path = activevision / "data/manifest.json" if form == "manifest" else activevision
    if form == "zip":
        path = activevision.with_suffix(".zip")
        path.write_bytes(zipped(activevision, prefix="ActiveVision-main/"))
    if form == "image folder":
        (activevision / "data/manifest.json").unlink()
    assert command("import", path, "--name", "d").json["layouts"] == ["ActiveVision"]
    annotation = {"id": "m0", "openings": ["E", "F"]}
    assert stored("key", "task", "profile", "answer_kind", "extra") == [
        ("m0", "maze", "Traversal", "set", {"annotation": annotation})
    ]
    terms = Dataset.objects.values_list("licence", "credit", "not_for_training").get()
    assert terms == ("CC BY 4.0", "A lab", True)


def test_an_activevision_image_that_was_changed_is_refused(command, activevision):
    (activevision / "data/m.png").write_bytes(png())
    [(row, message)] = problems(command("import", activevision, "--name", "d"))
    assert (row, "SHA-256" in message) == (1, True)


def test_a_pixelproof_manifest_keeps_scenes_and_families(command, tmp_path):
    (tmp_path / "touch").mkdir()
    (tmp_path / "touch/s.png").write_bytes(png())
    scene = {
        "scene_id": "s0",
        "seed": 7,
        "scene": {"r": 1.5, "a": 2},
        "image_path": "s.png",
        "decision": "apart",
    }
    rows = [
        scene | {"example_id": f, "prompt_family": f, "question": f, "answer": a, "candidates": ["yes", "no"]}
        for f, a in (("touch", "no"), ("apart", "yes"))
    ]
    rows[1]["quarantined"] = True
    (tmp_path / "touch/manifest.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [(row, message)] = problems(command("import", tmp_path, "--name", "d"))
    assert (row, "quarantined" in message) == (2, True)
    assert stored("key", "task", "scene_key", "family", "answer", "scene", "decision") == [
        (family, "touch", "s0", family, answer, '{"r": 1.5, "a": 2}', "apart")
        for family, answer in (("touch", "no"), ("apart", "yes"))
    ]


def test_vlmevalkit_letters_hints_and_shared_images(command, tmp_path):
    image = png()
    lines = [
        "index\tid\timage\tquestion\thint\tA\tB\tC\tanswer\tcategory",
        "10\tx\t11\tWhich?\tLook left.\tB\tA\t\tA\tletters",
        f"11\ty\t{base64.b64encode(image).decode()}\tWhat?\t\tNone\t\tNA\tC\twords",
        "12\tz\t['11']\tSay.\t\t\t\t\t['cat', 'kitten', 'cat']\topen",
    ]
    (tmp_path / "b.tsv").write_text("\n".join(lines))
    command("import", tmp_path / "b.tsv", "--name", "d")
    assert stored("key", "question", "options", "answer", "task") == [
        ("10", "Hint: Look left.\nWhich?", ["B", "A"], "B", "letters"),
        ("11", "What?", ["None", "NA"], "NA", "words"),
        ("12", "Say.", [], "cat", "open"),
    ]
    assert set(stored("image")) == {sha256(image)}


def test_parquet_images_may_be_bytes_or_paths_and_labels_get_their_names(command, tmp_path):
    inside, beside = png(), png()
    (tmp_path / "b.png").write_bytes(beside)
    images = [{"bytes": inside, "path": None}, {"bytes": None, "path": "b.png"}]
    features = {"label": {"_type": "ClassLabel", "names": ["cat", "dog"]}}
    table = pyarrow.table({"image": images, "question": ["a", "b"], "label": [1, 0]})
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    pyarrow.parquet.write_table(table, tmp_path / "test-00000-of-00001.parquet")
    command("import", tmp_path, "--name", "d")
    assert stored("image", "answer", "task") == [(sha256(inside), "dog", "d"), (sha256(beside), "cat", "d")]
