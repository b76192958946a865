"""Data for training tests."""

from PIL import Image

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.formats.images import png_bytes
from tests.support.factories import make_instance


def colours(name="colours", *, worlds=4, per_world=4, **fields):
    """Red and blue images in equal numbers, no two alike. Worlds w0, w2... are of one profile, the rest of another."""
    dataset = Dataset.objects.create(name=name)
    for world in range(worlds):
        for index in range(per_world):
            shade = (250 - 5 * index, 8 * world, dataset.pk % 40)
            picture = Image.new("RGB", (32, 32), shade[::-1] if index % 2 else shade)
            defaults = {
                "key": f"w{world}-{index}",
                "task": f"w{world}",
                "profile": ("tracing", "topology")[world % 2],
                "question": "Colour?",
                "options": ["red", "blue"],
                "answer": ("red", "blue")[index % 2],
            }
            make_instance(dataset, image=store_image(data=png_bytes(picture)), **defaults | fields)
    return dataset
