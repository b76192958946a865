"""A release in the libraries that people load it with."""

import ast
import subprocess
import sys

import pytest

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import store_image
from tests.support.factories import make_instance, png
from tests.support.reviewing import cast, open_study

EXPECTED = [("a", [], "007", (30, 20)), ("b", ["yes", "no"], "no", (64, 48))]
READ_CROISSANT = """
import sys, mlcroissant
dataset = mlcroissant.Dataset(sys.argv[1])
about, rows = dataset.metadata, []
for record in dataset.records("instances"):
    key, options, answer, image = (record["instances/" + n] for n in ("id", "options", "answer", "image"))
    rows.append((key.decode(), [each.decode() for each in options], answer.decode(), image.size))
issues = [*about.ctx.issues.errors, *about.ctx.issues.warnings]
print((issues, about.license, str(about.data_annotation_analysis), rows))
"""


@pytest.fixture
def out(release):
    dataset = Dataset.objects.create(name='Shapes: "é"', licence="MIT", credit="A lab")
    small = store_image(data=png((30, 20)))
    make_instance(dataset, key="a", options=[], answer="007", answer_kind="text", image=small, seed=5)
    make_instance(dataset, key="b", ruling="corrected", corrected_answer="no")
    make_instance(dataset, key="c", ruling="invalid")
    for reviewer in cast(open_study(dataset=dataset)):
        reviewer.review_all()
    return release(
        dataset.name, "--published", "2026-01-02", "--creator", "A lab", "--url", "https://example.org"
    )


def test_datasets_loads_it_by_its_card_and_as_an_image_folder(out, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets  # noqa: PLC0415 (it reads the environment as it loads)

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)  # another test may have loaded it already
    for loaded in (
        datasets.load_dataset(str(out), split="test"),
        datasets.load_dataset("imagefolder", data_dir=str(out / "imagefolder"), split="train"),
    ):
        assert [(row["id"], row["options"], row["answer"], row["image"].size) for row in loaded] == EXPECTED


def test_mlcroissant_validates_the_metadata_and_reads_the_records(out, monkeypatch, tmp_path):
    monkeypatch.setenv("CROISSANT_CACHE", str(tmp_path / "cache"))
    # In a process of its own: its logging handler would close pytest's standard error.
    printed = subprocess.check_output(
        [sys.executable, "-c", READ_CROISSANT, out / "croissant.json"], text=True
    )
    issues, licence, analysis, rows = ast.literal_eval(printed)
    assert (issues, licence, rows) == ([], ["MIT"], EXPECTED)
    assert "2 instances fully reviewed" in analysis
