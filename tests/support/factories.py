"""Small catalogue rows for tests that need no real world."""

from itertools import count

from PIL import Image

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.formats.images import png_bytes

_serial = count(1)


def png(size=(64, 48)):
    """A plain PNG whose colour no other call returns."""
    return png_bytes(Image.new("RGB", size, tuple(next(_serial).to_bytes(3))))


def make_instance(dataset, *, images=1, **fields):
    defaults = {
        "key": f"instance-{next(_serial)}",
        "task": "shapes",
        "question": "Is it round?",
        "options": ["yes", "no"],
        "answer": "yes",
        "answer_kind": "choice",
    }
    image = fields.pop("image", None) or (store_image(data=png()) if images else None)
    defaults["more_images"] = [store_image(data=png()).pk for _ in range(images - 1)]
    return Instance.objects.create(dataset=dataset, image=image, **defaults | fields)


def make_dataset(name="sample", size=4, **fields):
    dataset = Dataset.objects.create(name=name)
    for _ in range(size):
        make_instance(dataset, **fields)
    return dataset
