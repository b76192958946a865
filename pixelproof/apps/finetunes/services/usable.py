"""Which datasets and instances may be trained or tested on."""

from collections import Counter

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.errors import InputError
from pixelproof.lora.partition import Candidate


class Usable:
    """The instances of a dataset that a split may take, and why it may not take the others.

    A benchmark is often not for training and may still be tested on, so `require_trainable` stands apart.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.labels = dataset, Labels(dataset)
        self.candidates: list[Candidate] = []
        self.left_out: dict[str, str] = {}
        pixels = pixel_hashes(dataset.instances.all())
        for row in dataset.instances.order_by("pk").defer("scene").iterator(chunk_size=2000):
            if reason := self.labels.final(row, Purpose.TRAINING).left_out:
                self.left_out[row.key] = reason
            else:
                groups = (row.scene_key, row.profile, row.experiment)
                self.candidates.append(Candidate(row.pk, row.key, row.task, pixels[row.pk], *groups))
        self.ids = {each.id for each in self.candidates}
        if not self.ids:
            causes = "".join(f" {count:,}: {why}." for why, count in Counter(self.left_out.values()).items())
            raise InputError(f"The dataset {dataset.name!r} has no usable instances.{causes}")


def require_trainable(dataset: Dataset) -> None:
    Labels(dataset).require_trainable()


def pixel_hashes(instances: QuerySet[Instance]) -> dict[int, tuple[str, ...]]:
    """By id, for each of its images. An instance without one is known by its content."""
    rows = list(instances.values_list("pk", "image__pixels_sha256", "more_images", "content_hash"))
    more = StoredImage.objects.only("pixels_sha256").in_bulk({sha256 for row in rows for sha256 in row[2]})
    return {
        pk: (first or content, *(more[each].pixels_sha256 for each in others))
        for pk, first, others, content in rows
    }
