"""Photographs that were stored with a PNG to show get a copy of at most twice their own size."""

import hashlib
from typing import Any

from django.db import migrations

from pixelproof.errors import InputError
from pixelproof.formats.images import read_picture
from pixelproof.infrastructure.storage import store


def _file(sha256: str) -> str:
    return f"images/{sha256[:2]}/{sha256}"


def lighten(apps: Any, schema_editor: Any) -> None:
    images = apps.get_model("catalog", "StoredImage").objects.using(schema_editor.connection.alias)
    heavy = images.filter(extension__in=["jpg", "webp", "tiff"], shown_type="image/png")
    for sha256 in list(heavy.values_list("pk", flat=True)):
        try:
            picture = read_picture(store.read(_file(sha256)))
        except (OSError, InputError):
            continue  # it keeps its PNG
        if picture.shown_type != "image/png":
            shown = hashlib.sha256(picture.shown).hexdigest()
            store.add(_file(shown), picture.shown)
            images.filter(pk=sha256).update(shown_sha256=shown, shown_type=picture.shown_type)


class Migration(migrations.Migration):
    atomic = False  # each image is mended by itself, so no lock is held while one is encoded

    dependencies = [("catalog", "0004_content_hashes")]

    operations = [migrations.RunPython(lighten, migrations.RunPython.noop)]
