"""Stores images by their content, and reads them back."""

import hashlib
import io
from collections.abc import Callable, Collection

from PIL import Image

from pixelproof.apps.catalog.models import Instance, StoredImage
from pixelproof.formats.image_parts import without_metadata
from pixelproof.formats.images import Picture, read_picture
from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.storage import store

THUMBNAIL_SIDE = 320
_BATCH = 2000
_MORE = "loaded_more_images"


def store_image(*, data: bytes) -> StoredImage:
    image = write_files(picture=read_picture(data))
    StoredImage.objects.bulk_create([image], ignore_conflicts=True)
    return image


def write_files(*, picture: Picture, on_write: Callable[[str], None] = lambda sha256: None) -> StoredImage:
    """Stores the files and returns the row unsaved, for callers that insert many at once.

    `on_write` gets the hash of each file that was not there before.
    """
    sha256 = _write(picture.original, on_write)
    return StoredImage(
        sha256=sha256,
        extension=picture.extension,
        shown_sha256=_write(picture.redrawn, on_write) if picture.redrawn else sha256,
        shown_type=picture.shown_type,
        pixels_sha256=picture.pixels_sha256,
        width=picture.width,
        height=picture.height,
    )


def images_of(instance: Instance) -> list[StoredImage]:
    """In order. There may be none."""
    if _MORE not in vars(instance):
        load_more_images([instance])
    return [instance.image, *vars(instance)[_MORE]] if instance.image else []


def load_more_images(instances: Collection[Instance]) -> None:
    """Spares `images_of` a query for each instance that has several."""
    found = StoredImage.objects.in_bulk({sha256 for each in instances for sha256 in each.more_images})
    for each in instances:
        vars(each)[_MORE] = [found[sha256] for sha256 in each.more_images]


def original_bytes(image: StoredImage) -> bytes:
    return store.read(file_name(image.sha256))


def shown_bytes(image: StoredImage) -> bytes:
    """The only form that a reviewer or a model may get: the original's metadata can hold the answer."""
    data = store.read(file_name(image.shown_sha256))
    return without_metadata(data) if image.shown_sha256 == image.sha256 else data


def thumbnail_bytes(image: StoredImage) -> bytes:
    """A WebP file, which is made once. A tiny image keeps every pixel, since pages enlarge it."""
    name = _thumbnail_name(image.shown_sha256)
    if not store.exists(name):
        small, file = Image.open(io.BytesIO(shown_bytes(image))), io.BytesIO()
        small.draft(None, (2 * THUMBNAIL_SIDE, 2 * THUMBNAIL_SIDE))  # a JPEG file then decodes faster
        rgb = small.convert("RGB")
        rgb.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        rgb.save(file, "WEBP", lossless=image.is_tiny, quality=75)
        store.add(name, file.getvalue())
    return store.read(name)


def _thumbnail_name(sha256: str) -> str:
    return f"{file_name(sha256, folder='thumbnails')}.webp"


def delete_unused(hashes: Collection[str]) -> None:
    """Deletes those of the images that nothing refers to, with their files."""
    unused = set(hashes)
    for relation in StoredImage._meta.get_fields(include_hidden=True) if unused else ():
        if relation.auto_created and (field := relation.remote_field):
            unused -= set(field.model._base_manager.values_list(field.name, flat=True).iterator())
    for more in Instance.objects.exclude(more_images=[]).values_list("more_images", flat=True).iterator():
        unused.difference_update(more)
    files: set[str] = set()
    for batch in in_batches(unused, _BATCH):
        images = StoredImage.objects.filter(pk__in=batch)
        files.update(*images.values_list("sha256", "shown_sha256"))
        images.delete()
    delete_unused_files(files)


def delete_unused_files(hashes: Collection[str]) -> None:
    """Two images may share a file, and another import may have stored one meanwhile."""
    unused = set(hashes)
    for used in StoredImage.objects.values_list("sha256", "shown_sha256").iterator() if unused else ():
        unused.difference_update(used)
    for sha256 in unused:
        store.delete(file_name(sha256))
        store.delete(_thumbnail_name(sha256))
        store.delete(file_name(sha256, folder="thumbnails"))  # as releases before 0.4 named it


def file_name(sha256: str, *, folder: str = "images") -> str:
    return f"{folder}/{sha256[:2]}/{sha256}"


def _write(data: bytes, on_write: Callable[[str], None]) -> str:
    sha256 = hashlib.sha256(data).hexdigest()
    if store.add(file_name(sha256), data):
        on_write(sha256)
    return sha256
