"""Image-edit replies, and the files of a release."""

import base64
import json
from email import message_from_bytes
from itertools import count

import pytest

from tests.support.factories import make_dataset, png


def edited(data=None, **usage):
    return {"created": 1, "data": [{"b64_json": base64.b64encode(data or png()).decode()}], "usage": usage}


def parts(seen):
    """The fields of a multipart request, as bytes."""
    message = message_from_bytes(f"Content-Type: {seen.headers['content-type']}\r\n\r\n".encode() + seen.raw)
    return {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
        for part in message.get_payload()
    }


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def released(folder, column="id"):
    return [row[column] for row in lines(folder / "imagefolder" / "metadata.jsonl")]


def reasons(folder):
    return {row["id"]: row["reason"] for row in lines(folder / "exclusions.jsonl")}


@pytest.fixture
def release(command, tmp_path):
    """Releases a dataset into a new folder, which it returns."""
    serial = count(1)

    def run(dataset="d", *options, version=None):
        out = tmp_path / f"release-{(number := next(serial))}"
        finished = command(
            "release", dataset, "--version", version or f"{number}.0.0", "--out", out, *options
        )
        assert finished.code == 0, finished.err
        return out

    return run


@pytest.fixture
def mazes(db):
    return make_dataset("d", 3, task="maze")
