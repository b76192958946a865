"""Which datasets and instances may be trained or tested on."""

from collections import Counter

from django.db.models import F

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.releases.services.selection import Selection
from pixelproof.errors import InputError
from pixelproof.lora.partition import Candidate


class Usable:
    """The instances of a dataset that a release would take, and why it would not take the others."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.selection = dataset, Selection(dataset)
        self.candidates: list[Candidate] = []
        self.left_out: dict[str, str] = {}
        rows = dataset.instances.annotate(pixels=F("image__pixels_sha256")).order_by("pk")
        for row in rows.select_related("draft").defer("scene", "draft__scene").iterator(chunk_size=2000):
            if reason := self.selection.decide(row).exclusion:
                self.left_out[row.key] = reason
            else:
                self.candidates.append(
                    Candidate(
                        row.pk, row.key, row.task, row.pixels, row.scene_key, row.profile, row.experiment
                    )
                )
        self.ids = {each.id for each in self.candidates}
        if not self.ids:
            causes = "".join(f" {count:,}: {why}." for why, count in Counter(self.left_out.values()).items())
            raise InputError(f"The dataset {dataset.name!r} has no usable instances.{causes}")


def require_trainable(dataset: Dataset) -> None:
    """The terms of the datasets that it was restyled from bind it too."""
    if dataset.not_for_training:
        raise InputError(f"The dataset {dataset.name!r} is marked as not for training.")
    if source := dataset.instances.filter(draft__dataset__not_for_training=True).first():
        name = source.draft and source.draft.dataset.name
        raise InputError(f"{dataset.name!r} is restyled from {name!r}, which is marked as not for training.")
