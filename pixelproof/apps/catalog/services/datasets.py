"""Finds, names and renames datasets."""

import secrets
from typing import TypeVar

from django.db import IntegrityError, transaction
from django.db.models import Model, QuerySet

from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.dependants import is_released
from pixelproof.apps.console.hooks import after_new_metric
from pixelproof.apps.jobs.usage import unused
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.records import Terms
from pixelproof.markup import counted

UNFINISHED = " (unfinished import)"  # ends the name under which a large import is stored until it is whole
_Row = TypeVar("_Row", bound=Model)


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
    if name.endswith(UNFINISHED):
        raise InputError(f"A dataset's name cannot end in {UNFINISHED.strip()!r}.")


def check_new_name(name: str, advice: str = "Choose another name.") -> None:
    """For whatever would otherwise merge into a dataset by accident."""
    check_dataset_name(name)
    if dataset := Dataset.objects.filter(name=name).first():
        size = counted(dataset.instances.count(), "instance")
        raise ConflictError(f"There is a dataset named {name!r} already, with {size}. {advice}")


def check_not_imported(name: str) -> None:
    """Generated instances are never added to imported ones."""
    if Instance.objects.filter(dataset__name=name, version=None).exists():
        raise ConflictError(f"{name} is an imported dataset. Choose another name.")


def check_metric(metric: str) -> None:
    if metric not in ("", *Metric.choices()):
        raise InputError(f"There is no metric {metric!r}. There are: {', '.join(Metric.choices())}.")


def rename_dataset(*, dataset: Dataset, name: str) -> None:
    """Studies and replies follow it. A release does not: its files state the name, and are frozen."""
    if name == dataset.name:
        return
    if Dataset.FIXED in (dataset.name, name):
        raise ConflictError(
            f"The hard rule finds each world's five instances under the name {Dataset.FIXED!r}, "
            "so no dataset can give up or take that name."
        )
    check_new_name(name)
    if is_released(dataset):
        raise ConflictError(f"{dataset.name!r} cannot be renamed: it has a release, which states its name.")
    try:
        with unused(dataset.name), transaction.atomic():
            Dataset.objects.filter(pk=dataset.pk).update(name=name)
    except IntegrityError:
        raise ConflictError(f"There is a dataset named {name!r} already.") from None
    dataset.name = name


def set_metric(*, dataset: Dataset, metric: str) -> None:
    check_metric(metric)
    if (metric := metric or Metric.ACCURACY) != dataset.metric:
        dataset.metric = metric
        dataset.save(update_fields=["metric"])
        transaction.on_commit(lambda: after_new_metric(dataset=dataset))  # it may be slow


def hidden_dataset(metric: str = Metric.ACCURACY) -> Dataset:
    """One that shows nowhere, and that `clear_deleted` removes with all that it holds."""
    return Dataset.objects.create(name=secrets.token_hex(), deleted=True, metric=metric)


def outside_hidden(rows: QuerySet[_Row], dataset: str = "dataset") -> QuerySet[_Row]:
    """For a list across datasets. `dataset` is the path to a row's own. A join would slow every count."""
    hidden = list(Dataset._base_manager.filter(deleted=True).values_list("pk", flat=True))
    return rows.exclude(**{f"{dataset}__in": hidden}) if hidden else rows
