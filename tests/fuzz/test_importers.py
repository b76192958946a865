"""Good files with odd cells or damaged bytes. Each is imported, or refused with a message and nothing stored."""

import base64
import csv
import io
import json
import zipfile
from contextlib import suppress

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.importing import import_dataset
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.params import ImportPredictions
from pixelproof.apps.evaluations.services.importing import import_predictions
from pixelproof.errors import InputError
from pixelproof.formats.ratings.params import ReadRatings
from review.models import Assignment
from review.services.outside_ratings import import_file
from tests.fuzz import odd
from tests.site.visiting import undone
from tests.support.factories import png
from tests.support.reviewing import open_study

pytestmark = pytest.mark.django_db


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue().encode(errors="surrogatepass")


def as_xlsx(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [list(rows[0]), *(row.values() for row in rows)]:
        book.active.append([json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in row])
    book.save(file)
    return file.getvalue()


def as_parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows[:1]), file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content), zipfile.ZIP_DEFLATED)
    return file.getvalue()


TABLES = {
    "jsonl": lambda rows: "\n".join(map(json.dumps, rows)).encode(),
    "json": lambda rows: json.dumps(rows).encode(),
    "csv": as_csv,
    "xlsx": as_xlsx,
    "parquet": as_parquet,
}


def odd_file(data, folder, content, writers):
    suffix = data.draw(st.sampled_from(sorted(writers)))
    content = odd.spoil(data, json.loads(json.dumps(content)), most=3)
    try:
        made = bytearray(writers[suffix](content))
    except Exception:
        assume(False)  # no program could have written it
    for _ in range(data.draw(st.sampled_from([0, 0, 0, 1, 1, 4]))):
        at = data.draw(st.integers(0, 9999)) * len(made) // 10_000
        made[at : at + data.draw(st.sampled_from([1, 1, 1, 0, 40, 10**6]))] = data.draw(
            st.binary(min_size=1, max_size=1)
        )
    (folder / f"file.{suffix}").write_bytes(made)
    return folder / f"file.{suffix}"


def fuzz(folder, content, writers, model, store):
    outcomes = set()

    @odd.seeded(25)
    @given(st.data())
    def attempt(data):
        path, stored = odd_file(data, folder, content, writers), False
        with undone():
            with suppress(InputError):
                stored = store(path)
            assert stored or not model.objects.exists()
            for row in model.objects.values():  # SQLite takes what PostgreSQL would refuse
                for name, value in row.items():
                    assert (
                        len(str(value or ""))
                        <= (getattr(model._meta.get_field(name), "max_length", 0) or 10**9)
                        or name == "key"
                    )
                    assert "\\u0000" not in json.dumps(value, default=str, allow_nan=False).replace(
                        "\\\\", ""
                    )
        outcomes.add(bool(stored))

    attempt()
    assert outcomes == {True, False}


def test_benchmarks(tmp_path):
    row = {
        "question": "Which?",
        "options": ["a", "b"],
        "answer": "b",
        "task": "t",
        "profile": "p",
        "hint": "h",
    }
    row |= {
        "difficulty": 1,
        "seed": 2,
        "scene": {"x": [1]},
        "scene_id": "s",
        "extra": {"k": 0.5},
        "other": "o",
    }
    rows = [row | {"id": name, "image": base64.b64encode(png((8, 8))).decode()} for name in "12"]
    writers = TABLES | {"zip": lambda rows: zipped({"data/test.json": rows})}
    fuzz(
        tmp_path,
        rows,
        writers,
        Instance,
        lambda path: not import_dataset(Import(file=path, name="d")).blocked,
    )


def test_ratings(tmp_path):
    study = open_study(size=2)
    said = {"reviewer": "C", "label": "image", "answer": "no", "note": "Blurred."}
    rows = [{"item": item.instance.key} | said for item in study.items.all()]

    def store(path):
        return import_file(study=study, params=ReadRatings(file=path), actor="fuzzer")

    fuzz(tmp_path, rows, TABLES, Assignment, store)


@pytest.mark.parametrize("tool", ["table", "Inspect"])
def test_predictions(tmp_path, tool):
    dataset = open_study(size=2).dataset
    keys = dataset.instances.values_list("key", flat=True)
    content, writers = (
        [{"id": key, "prediction": "B", "A": "no", "B": "yes", "answer": "B"} for key in keys],
        TABLES,
    )
    if tool == "Inspect":
        choice = {"message": {"content": [{"type": "text", "text": "no"}]}, "stop_reason": "stop"}
        output = {"choices": [choice], "usage": {"input_tokens": 1, "output_tokens": 1, "total_cost": 0.1}}
        samples = [
            {"id": key, "epoch": 1, "target": "yes", "choices": ["yes", "no"], "output": output}
            for key in keys
        ]
        content = {"eval": {"model": "m"}, "samples": samples}
        writers = {
            "json": TABLES["json"],
            "eval": lambda log: zipped({"header.json": log, "samples/1.json": log["samples"][0]}),
        }

    def store(path):
        return import_predictions(
            ImportPredictions(file=path, dataset=dataset.name, name="m" * (tool == "table"))
        )

    fuzz(tmp_path, content, writers, Response, store)
