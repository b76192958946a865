"""Where a row's images are found, and what becomes of it when they are not."""

import hashlib
import io
import json
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection
from PIL import ExifTags, Image

from pixelproof.apps.catalog.models import Instance, StoredImage
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.images import shown_bytes, store_image
from pixelproof.apps.catalog.services.importing import import_dataset
from tests.support.factories import png
from tests.support.importing import make_benchmark, problems, stored, write_rows, zipped


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(png())
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("cell", ["images/a.png", "a.png", "../images/a.png"])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_images_are_found_beside_the_tables_folder(command, tmp_path, cell, whole_folder):
    image, table = put(tmp_path / "images/a.png"), make_benchmark(tmp_path / "data", [{"image": cell}])
    command("import", table.parent if whole_folder else table, "--name", "d")
    assert stored("image") == [image]


def test_any_other_folder_must_be_named(command, tmp_path):
    image = put(tmp_path / "holiday/a.png")
    table = make_benchmark(tmp_path / "downloads", [{"image": "holiday/a.png"}])
    assert "--image-root" in command("import", table, "--name", "d").err
    command("import", table, "--name", "d", "--image-root", tmp_path / "holiday")
    assert stored("image") == [image]


def test_one_wrong_folder_is_one_cause(command, tmp_path):
    table = make_benchmark(tmp_path, [{"image": f"gone/{n}.png"} for n in range(300)])
    finished = command("import", table, "--name", "d")
    assert ([cause["count"] for cause in finished.json["causes"]], len(finished.json["problems"])) == (
        [300],
        300,
    )
    assert len(finished.err.splitlines()) == 4 and "297 more" in finished.err


def test_references_follow_their_images_past_an_empty_column(command, tmp_path):
    images = [put(tmp_path / name) for name in ("a.png", "b.png")]
    row = '{"image_1": "a.png", "image_2": null, "image_3": "b.png", "answer": "B", '
    (tmp_path / "t.jsonl").write_text(
        row + '"question": "<image 3>?", "options": ["<image 1>", "<image 3>"]}'
    )
    command("import", tmp_path, "--name", "d")
    instance = Instance.objects.get()
    assert (list(instance.image_ids), instance.question, instance.answer) == (
        images,
        "<image 2>?",
        "<image 2>",
    )


def test_the_limit_on_images_is_stated(command, tmp_path):
    put(tmp_path / "a.png")
    table = make_benchmark(tmp_path, [{"image": ["a.png"] * n} for n in (16, 17)])
    assert "the limit is 16" in command("import", table, "--name", "d", "--faulty", "keep").err
    assert len(Instance.objects.get().image_ids) == Instance.MAX_IMAGES


def test_rows_that_differ_only_in_a_later_image_are_no_repeats(command, tmp_path):
    for name in "abc":
        put(tmp_path / f"{name}.png")
    table = make_benchmark(tmp_path, [{"image": ["a.png", other]} for other in ("b.png", "c.png")])
    assert command("import", table, "--name", "d").json["problems"] == []
    assert command("import", table, "--name", "d").json["already_there"] == 2


def test_an_import_under_way_has_no_file_that_a_kill_would_leave(db, tmp_path):
    make_benchmark(tmp_path / "in", [{}])
    (tmp_path / "b.zip").write_bytes(zipped(tmp_path / "in"))
    seen = set()
    import_dataset(
        Import(file=tmp_path / "b.zip", name="d"), progress=lambda *_: seen.update(settings.HOME.iterdir())
    )
    assert seen == set(settings.HOME.iterdir())


def test_an_upgrade_lightens_the_photographs_that_are_stored(db):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.effect_noise((200, 100), 40).convert("RGB").save(file, "JPEG", exif=exif)
    image, heavy = store_image(data=file.getvalue()), store_image(data=png())
    StoredImage.objects.filter(pk=image.pk).update(shown_sha256=heavy.pk, shown_type="image/png")
    migration = import_module("pixelproof.apps.catalog.migrations.0005_light_photographs")
    migration.lighten(apps, SimpleNamespace(connection=connection))
    image.refresh_from_db()
    assert (image.shown_type, Image.open(io.BytesIO(shown_bytes(image))).size) == ("image/jpeg", (100, 200))


@pytest.mark.parametrize("cells", [{}, {"image": None}, {"image_1": None, "image_2": ""}])
def test_a_table_without_images_may_still_refer_to_them(command, tmp_path, cells):
    (tmp_path / "t.jsonl").write_text(json.dumps({"question": "What is <image 2>?", "answer": "3"} | cells))
    finished = command("import", tmp_path / "t.jsonl", "--name", "d")
    assert (1, "the text refers to an image, but the table has none; kept") in problems(finished)
    assert stored("question", "defect") == [("What is <image 2>?", "")]


def test_one_row_that_lacks_the_image_it_refers_to_is_defective(command, tmp_path):
    table = make_benchmark(tmp_path, [{}, {"image": None, "question": "What is <image 1>?"}])
    command("import", table, "--name", "d", "--faulty", "keep")
    assert stored("defect") == ["", "the text refers to <image 1>, which the row lacks"]


def test_a_template_gives_no_image_to_a_row_without_a_file_name(command, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "image.png").write_bytes(png())
    table = make_benchmark(tmp_path, [{"id": "a", "image": "image.png"}, {"id": "b", "image": None}])
    finished = command("import", table, "--name", "d", "--map", "image={id}/{image}")
    assert problems(finished) == [(2, "the row has no image; kept")]
    assert [bool(image) for image in stored("image")] == [True, False]


def test_images_whose_names_have_no_ending_are_not_passed_over(command, tmp_path):
    table = write_rows(tmp_path / "source/a.json", [{"data_id": "14_25", "question": "Legs?", "answer": "4"}])
    (table.parent / "LICENSE").write_text("Use it as you like.")
    assert command("import", table.parent, "--name", "words").code == 0

    image = put(table.parent / "pictures/14_25")
    refused = command("import", table.parent, "--name", "d")
    assert refused.code == 2 and "no column holds the image" in refused.err
    command("import", table.parent, "--name", "d", "--map", "image=pictures/{data_id}")
    assert stored("image") == [image]
