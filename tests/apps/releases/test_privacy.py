"""A release publishes nothing that nobody chose to publish."""

import json
from pathlib import Path

import pytest
from PIL import Image

from pixelproof.apps.catalog.models import Dataset
from tests.support.releasing import files, released

CASE = Path(__file__).parents[2] / "cases" / "import" / "camera-metadata"


@pytest.fixture(autouse=True)
def photographs(command):
    assert command("import", CASE, "--name", "d").code == 0


def test_it_holds_neither_a_cameras_metadata_nor_an_extra_column(command, tmp_path):
    source = Image.open(CASE / "a.jpg").getexif()
    private = [value.encode() for value in source.values() if isinstance(value, str)]
    done = command("release", "d", "--version", "1", "--out", tmp_path / "out")
    assert done.json["columns_left_out"] == ["annotator_email", "explanation"] and len(private) == 2
    for data in files(tmp_path / "out").values():
        assert not [text for text in (*private, b"labeller@example.org", b"It is red") if text in data]
    (image,) = (tmp_path / "out").rglob("*.jpg")
    assert not Image.open(image).getexif()


def test_it_holds_the_columns_that_are_named(release, command, organiser):
    assert (
        "annotator_email, explanation" in organiser.get(f"/datasets/{Dataset.objects.get().pk}/release/").text
    )
    out = release("d", "--column", "explanation")
    assert json.loads(released(out, "extra")[0]) == {"explanation": "It is red"}
    assert json.loads((out / "release.json").read_text())["columns_left_out"] == ["annotator_email"]
    refused = command("release", "d", "--version", "9", "--column", "Explanation")
    assert refused.code == 2 and "It has: annotator_email, explanation" in refused.err


@pytest.mark.parametrize(
    ("licence", "header"),
    [
        ("CC BY 4.0", "license: cc-by-4.0\ntask"),
        (
            "Research only (v1.2): see LICENCE.",
            'license: other\nlicense_name: "research-only-v1.2-see-licence"\n',
        ),
        ("仅限研究", 'license: other\nlicense_name: "custom"\n'),
    ],
)
def test_its_licence_is_stated_as_the_hub_wants(release, licence, header):
    assert header in (release("d", "--licence", licence) / "README.md").read_text()
