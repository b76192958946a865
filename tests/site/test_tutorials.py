"""The tutorials' commands, as they stand on their pages. tests/journeys/test_demo.py starts the demo itself."""

import csv
import re
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from benchmarks import tutorials
from review.demo_dataset import PLANTED, planted_dataset
from tests.support.writing_back import patched


@pytest.fixture(autouse=True)
def checkout(db, tmp_path, monkeypatch):
    (tmp_path / "docs").symlink_to(tutorials.DOCS)
    monkeypatch.chdir(tmp_path)


def rows(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_from_the_demo_to_an_agreement_table():
    planted_dataset()
    printed = tutorials.follow(tutorials.AGREEMENT)

    # Of 18 instances, both flag 2, and one of the two flags 2 more: 16 agree, and kappa is 0.6.
    assert "88.89%" in printed["study report first"]
    with zipfile.ZipFile("first.zip") as written:
        assert {"methods.tex", "paper.tex"} <= set(written.namelist())
        tables = written.read("tables.tex").decode()
    assert re.search(r"88\.(9|89)", tables) and "0.60" in tables and "Ana" not in tables
    assert len(rows("first-csv/reviews.csv")) == 36


def test_from_a_benchmark_and_replies_to_a_verified_edition(command):
    planted_dataset()
    printed = tutorials.follow(tutorials.VERIFIED_EDITION)

    assert printed["study report hunt"].count("undefined") == 1
    assert printed["suspects toy --top 10"].split()[1] == "arrows-3"  # the sound one that the page points out
    assert len(rows("toy-verified/errata.csv")) == PLANTED and Path("toy-verified/errata.html").exists()
    verified = pq.read_table("toy-verified/data.parquet")["verification"].to_pylist()
    assert [verified.count(each) for each in ("corrected", "passed", "unreviewed")] == [5, 15, 40]
    models = command("predictions", "compare", "toy").json["models"]
    assert len(models) == 3 and all(each["change"] > 0 for each in models)
    mended = patched(Path("toy").resolve(), Path("toy-mended/corrections.patch").resolve()) / "manifest.jsonl"
    assert mended.read_bytes() == Path("toy-mended/manifest.jsonl").read_bytes()
    before, after = (path.read_text().splitlines() for path in (Path("toy/manifest.jsonl"), mended))
    assert sum(old != new for old, new in zip(before, after, strict=True)) == PLANTED
