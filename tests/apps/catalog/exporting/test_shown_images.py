"""The picture that people verified is the picture that models get."""

import base64
import csv
import hashlib
import io
from importlib import import_module

import pytest
from django.apps import apps
from PIL import ExifTags, Image

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.services.images import original_bytes, shown_bytes, store_image
from pixelproof.formats import images
from tests.support.factories import make_instance
from tests.support.importing import image_files
from tests.support.releasing import lines
from tests.support.reviewing import open_study


def stored(image, format, **options):
    image.save(buffer := io.BytesIO(), format, **options)
    return store_image(data=buffer.getvalue())


def tags(orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = orientation, "SECRET"
    return exif


@pytest.fixture
def awkward(db):
    found = [
        stored(Image.new("RGBA", (8, 4)), "PNG"),
        stored(Image.new("RGB", (8, 4), "red"), "JPEG", exif=tags(6)),
        stored(Image.new("RGB", (8, 4), "blue"), "JPEG", exif=tags()),
        stored(Image.new("CMYK", (8, 4), (9, 90, 9, 9)), "JPEG"),
        stored(Image.new("I;16", (8, 4), 0x4040), "TIFF"),
    ]
    dataset = Dataset.objects.create(name="d")
    for image in found:
        make_instance(dataset, image=image)
    return found


def carried(folder):
    if (folder / "data.tsv").exists():
        with (folder / "data.tsv").open() as file:
            return {base64.b64decode(row["image"]) for row in csv.DictReader(file, delimiter="\t")}
    files = {path.stem: path.read_bytes() for path in folder.rglob("images/*")}
    assert all(hashlib.sha256(data).hexdigest() == name for name, data in files.items())
    return set(files.values())


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("export --format vlmevalkit", shown_bytes),
        ("export --format sft", shown_bytes),
        ("export --format sft-completion", shown_bytes),
        ("export --format sft --images original", original_bytes),
        ("export --format jsonl", original_bytes),
        ("export --format jsonl --images shown", shown_bytes),
        ("release --version 1", shown_bytes),
        ("release --version 1 --images original", original_bytes),
    ],
)
def test_a_way_out_carries_these_images_and_is_read_back(awkward, command, tmp_path, words, read):
    assert command(*words.split(), "d", "--out", tmp_path / "out").code == 0
    assert carried(tmp_path / "out") == set(map(read, awkward))
    assert command("import", tmp_path / "out", "--name", "back").code == 0
    assert Instance.objects.filter(dataset__name="back").count() == 5


def test_a_photograph_that_needs_no_change_is_stored_once_and_shown_without_metadata(db):
    before = len(image_files())
    image = stored(Image.new("RGB", (8, 4), "teal"), "JPEG", exif=tags())
    assert len(image_files()) == before + 1
    assert b"SECRET" in original_bytes(image) and b"SECRET" not in shown_bytes(image)


def test_no_folder_of_a_release_has_more_files_than_the_hub_takes(awkward, release, monkeypatch):
    monkeypatch.setattr("pixelproof.formats.writing.huggingface._MOST_FILES", 2)
    folder = release() / "imagefolder"
    assert sorted(len(list(each.iterdir())) for each in folder.glob("images*")) == [1, 2, 2]
    assert all((folder / row["file_name"]).exists() for row in lines(folder / "metadata.jsonl"))


def test_an_upgrade_redraws_vanished_ink_that_nobody_has_judged(db, monkeypatch):
    def ink(width):
        image = Image.new("LA", (width, 1))
        image.putdata([(0, 0), (255, 255), (0, 255)])
        return stored(image, "PNG")

    with monkeypatch.context() as earlier:
        earlier.setattr(images, "_GROUNDS", images._GROUNDS[:1])
        free, judged = (make_instance(Dataset.objects.create(name=f"d{n}"), image=ink(n)) for n in (3, 4))
    open_study(slug="s", dataset=judged.dataset, reviewers=["a", "b"])
    import_module("pixelproof.apps.catalog.migrations.0009_grounds").redraw(apps, None)
    now = [StoredImage.objects.get(pk=each.image_id) for each in (free, judged)]
    assert [len(Image.open(io.BytesIO(shown_bytes(each))).getcolors()) for each in now] == [3, 2]
    twin = make_instance(free.dataset, image=now[0], question=free.question, options=free.options)
    assert Instance.objects.get(pk=free.pk).content_hash == twin.content_hash != free.content_hash
