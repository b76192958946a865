"""The exports in the libraries that people load them with."""

import base64
import io
from contextlib import chdir

import pytest
from PIL import Image

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import images_of, original_bytes
from pixelproof.formats.writing import huggingface
from tests.support.factories import make_instance
from tests.support.importing import stored


@pytest.fixture
def datasets(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets  # noqa: PLC0415 (it reads the environment as it loads)

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)  # another test may have loaded it already
    return datasets


@pytest.mark.parametrize(
    ("format", "large"), [("parquet", False), ("imagefolder", False), ("imagefolder", True)]
)
def test_datasets_loads_every_row_with_its_image(datasets, awkward, export, monkeypatch, format, large):
    if large:
        monkeypatch.setattr(huggingface, "_GUESSED_FROM", 100)
    loaded = datasets.load_dataset(format, data_dir=str(export(format)), split="train")
    texts = [(row["id"], row["question"], row["options"], row["answer"]) for row in loaded]
    assert texts == stored("key", "question", "options", "answer")
    pixels = [
        [i.convert("RGB").getpixel((0, 0)) for i in [r["image"], *r["more_images"]] if i] for r in loaded
    ]
    assert pixels == [
        [Image.open(io.BytesIO(original_bytes(i))).convert("RGB").getpixel((0, 0)) for i in images_of(each)]
        for each in awkward.instances.order_by("pk")
    ]


@pytest.mark.parametrize("format", ["parquet", "imagefolder"])
def test_datasets_loads_a_dataset_without_images(db, datasets, export, format):
    make_instance(Dataset.objects.create(name="d"), images=0)
    [row] = datasets.load_dataset(format, data_dir=str(export(format)), split="train")
    assert (row["image"], row["answer"]) == (None, "yes")


def test_answers_that_look_like_dates_load_as_text(db, datasets, export):
    make_instance(Dataset.objects.create(name="d"), options=[], answer="2024-01-02", answer_kind="text")
    assert datasets.load_dataset(str(export("imagefolder")), split="train")[0]["answer"] == "2024-01-02"


def test_datasets_loads_sft_as_conversations_with_images(datasets, awkward, export):
    with chdir(export("sft")):
        loaded = datasets.load_dataset("json", data_files="train.jsonl", split="train")
        row = loaded.cast_column("images", datasets.List(datasets.Image()))[0]
    assert [image.size for image in row["images"]] == [(64, 48)]
    assert [part["type"] for part in row["messages"][0]["content"]] == ["image", "text"]
    assert row["messages"][1]["content"][0]["text"] == "007"


def test_pandas_reads_the_tsv_as_vlmevalkit_does(awkward, export):
    import pandas  # noqa: PLC0415 (slow to load)

    table = pandas.read_csv(export("vlmevalkit") / "data.tsv", sep="\t")
    assert list(table["index"]) == list(range(14))
    assert list(table["question"]) == stored("question")
    assert list(table.loc[7, ["A", "B", "answer"]]) == ["B", "A", "B"]
    assert base64.b64decode(table["image"][0]) == original_bytes(awkward.instances.earliest("pk").image)


def test_pandas_changes_no_option_or_id_and_the_kits_cache_goes_by_content(db, command, tmp_path):
    import pandas  # noqa: PLC0415

    dataset = Dataset.objects.create(name="d")
    first = make_instance(dataset, key="007", options=["None", "1.10", "3"], answer="None")
    make_instance(dataset, key="8", options=["N/A", "2"], answer="2", images=0)
    finished = command("export", "d", "--format", "vlmevalkit", "--out", tmp_path / "out")
    table = pandas.read_csv(tmp_path / "out" / "data.tsv", sep="\t")
    assert [[cell.strip() for cell in table[name].dropna()] for name in ("id", "A", "B", "C")] == [
        ["007", "8"],
        ["None", "N/A"],
        ["1.10", "2"],
        ["3"],
    ]
    assert table["image_path"][0] == f"{first.image_id}.png"
    assert "skips rows without an image: 1 row" in finished.err


def test_the_kit_cannot_take_recorded_labels_for_final_ones(db, command, tmp_path):
    make_instance(Dataset.objects.create(name="d"))
    for labels, name in (("final", "data.tsv"), ("recorded", "data-recorded.tsv")):
        command("export", "d", "--format", "vlmevalkit", "--labels", labels, "--out", tmp_path / labels)
        assert [path.name for path in (tmp_path / labels).iterdir()] == [name]
        assert command("import", tmp_path / labels, "--name", labels).code == 0
