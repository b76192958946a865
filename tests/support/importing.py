"""Small benchmarks on disk, and what became of them."""

import io
import json
import zipfile

import pyarrow.parquet
from django.conf import settings

from pixelproof.apps.catalog.models import Instance
from tests.support.factories import png


def make_benchmark(folder, rows, name="shapes.jsonl"):
    """Gives each row what it lacks: a question, an answer, and an image of its own. Returns the table."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    lines = []
    for number, row in enumerate(rows):
        if "image" not in row:
            row = {"image": f"images/{name}-{number}.png"} | row
            (folder / row["image"]).write_bytes(png())
        lines.append(json.dumps({"question": "How many?", "answer": "3"} | row))
    (folder / name).write_text("\n".join(lines))
    return folder / name


def write_rows(path, rows):
    """As Parquet, JSON Lines or JSON, by the path's ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    else:
        path.write_text("\n".join(map(json.dumps, rows)) if path.suffix == ".jsonl" else json.dumps(rows))
    return path


def zipped(folder, prefix=""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, prefix + path.relative_to(folder).as_posix())
    return buffer.getvalue()


def stored(*fields, dataset="d"):
    instances = Instance.objects.filter(dataset__name=dataset).order_by("pk")
    return list(instances.values_list(*fields, flat=len(fields) == 1))


def problems(finished):
    return [(problem["row"], problem["message"]) for problem in finished.json["problems"]]


def image_files():
    return set((settings.HOME / "files").glob("images/*/*"))
