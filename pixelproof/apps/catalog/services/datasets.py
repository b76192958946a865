"""Finds and names datasets."""

from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from pixelproof.formats.records import Terms


def get_dataset(*, name: str) -> Dataset:
    if dataset := Dataset.objects.filter(name=name).first():
        return dataset
    known = ", ".join(Dataset.objects.values_list("name", flat=True)[:20])
    raise InputError(
        f"There is no dataset named {name!r}. "
        + (f"There are: {known}." if known else "Make one with `pixelproof generate` or `pixelproof import`.")
    )


def terms_of(dataset: Dataset) -> Terms:
    return Terms(dataset.licence, dataset.credit, dataset.not_for_training)


def check_dataset_name(name: str) -> None:
    if not name.strip() or name != name.strip() or len(name) > 200 or not name.isprintable():
        raise InputError("A dataset's name has 1 to 200 printable characters, with no space at either end.")
