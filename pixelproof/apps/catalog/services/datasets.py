"""Finds and names datasets."""

from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from pixelproof.formats.records import Terms
from pixelproof.markup import counted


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


def check_new_name(
    name: str, advice: str = "Choose another name, or say that you want to add to it."
) -> None:
    """For whatever would otherwise merge into a dataset by accident."""
    check_dataset_name(name)
    if dataset := Dataset.objects.filter(name=name).first():
        size = counted(dataset.instances.count(), "instance")
        raise InputError(f"There is a dataset named {name!r} already, with {size}. {advice}")


def check_metric(metric: str) -> None:
    if metric not in ("", *Dataset.Metric.values):
        raise InputError(f"There is no metric {metric!r}. There are: {', '.join(Dataset.Metric.values)}.")
