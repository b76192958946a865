"""The exports in the libraries that people load them with."""

import base64
from contextlib import chdir

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import original_bytes
from pixelproof.formats.writing import huggingface
from tests.support.factories import make_instance
from tests.support.importing import stored


@pytest.fixture
def datasets(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets  # noqa: PLC0415 (it reads the environment as it loads)

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    assert datasets.config.HF_HUB_OFFLINE
    return datasets


@pytest.mark.parametrize(
    ("format", "large"), [("parquet", False), ("imagefolder", False), ("imagefolder", True)]
)
def test_datasets_loads_every_row_with_its_image(datasets, awkward, export, monkeypatch, format, large):
    if large:
        monkeypatch.setattr(huggingface, "_GUESSED_FROM", 100)
    loaded = datasets.load_dataset(format, data_dir=str(export(format)), split="train")
    assert [
        (row["id"], row["question"], row["options"], row["answer"], *row["image"].size) for row in loaded
    ] == (stored("key", "question", "options", "answer", "image__width", "image__height"))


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
    assert list(table["index"]) == list(range(10))
    assert list(table["question"]) == stored("question")
    assert list(table.loc[7, ["A", "B", "answer"]]) == ["B", "A", "B"]
    assert base64.b64decode(table["image"][0]) == original_bytes(awkward.instances.earliest("pk").image)
