"""Clear images whose ink vanished on their ground get another, unless a study or a reply rests on them."""

import hashlib
import io
from typing import Any

from django.db import migrations
from django.db.models import F
from PIL import Image

from pixelproof.errors import InputError
from pixelproof.formats.images import read_picture
from pixelproof.formats.records import content_hash
from pixelproof.infrastructure.storage import store


def _file(sha256: str) -> str:
    return f"images/{sha256[:2]}/{sha256}"


def redraw(apps: Any, schema_editor: Any) -> None:
    images, instances = (apps.get_model("catalog", name).objects for name in ("StoredImage", "Instance"))
    redrawn = images.exclude(extension="jpg").exclude(shown_sha256=F("sha256"))
    if not (before := dict(redrawn.values_list("pk", "pixels_sha256"))):
        return
    for label in ("review.Item", "evaluations.Response"):
        used = instances.filter(pk__in=apps.get_model(label).objects.values("instance"))
        for first, more in used.values_list("image", "more_images").iterator():
            for sha256 in (first, *more):
                before.pop(sha256, None)
    changed = {sha256 for sha256, pixels in before.items() if _redraw(images, sha256, pixels)}
    rows = instances.values_list("pk", "image", "more_images", "question", "options")
    for pk, first, more, question, options in [row for row in rows.iterator() if changed & {row[1], *row[2]}]:
        pixels = [images.get(pk=sha256).pixels_sha256 for sha256 in (first, *more)]
        instances.filter(pk=pk).update(content_hash=content_hash(pixels, question, options))


def _redraw(images: Any, sha256: str, pixels: str) -> bool:
    try:
        data = store.read(_file(sha256))
        if not Image.open(io.BytesIO(data)).has_transparency_data:
            return False
        picture = read_picture(data)
    except (OSError, InputError):
        return False  # it stays as it is
    if picture.pixels_sha256 == pixels:
        return False
    shown = hashlib.sha256(picture.shown).hexdigest()
    store.add(_file(shown), picture.shown)
    images.filter(pk=sha256).update(
        shown_sha256=shown, shown_type=picture.shown_type, pixels_sha256=picture.pixels_sha256
    )
    return True


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0008_deleted_datasets"),
        ("evaluations", "0001_initial"),
        ("review", "0001_initial"),
    ]

    operations = [migrations.RunPython(redraw, migrations.RunPython.noop)]
