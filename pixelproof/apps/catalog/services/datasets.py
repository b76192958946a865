"""Finds, names, renames and deletes datasets."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import PROTECT, Model, ProtectedError, Q, QuerySet

from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset, Failure, Instance, Standing
from pixelproof.apps.catalog.services.images import delete_unused
from pixelproof.apps.catalog.services.kept_tables import delete_unkept_files
from pixelproof.apps.console.hooks import after_new_metric
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.jobs.usage import unused
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.records import Terms
from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.kept import forget_all
from pixelproof.infrastructure.locks import named_lock
from pixelproof.markup import counted
from pixelproof.vlm.replies import Status

UNFINISHED = " (unfinished import)"  # ends the name under which a large import is stored until it is whole
_BATCH = 2000
_REPLIES_AT_ONCE = 10_000
_Row = TypeVar("_Row", bound=Model)
# The apps above the catalogue cannot be imported here, so their models go by name.
_REPLIES, _RELEASES = "evaluations.Response", "releases.Release"
_PART_OF_A_STUDY = ("review.Item", "review.Reserve")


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
    if any(rows.model._meta.label == _RELEASES and rows.exists() for rows in _dependants(dataset)):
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


def why_kept(dataset: Dataset) -> str:
    """Why the dataset cannot be deleted, as a sentence. Empty if it can."""
    found: dict[type[Model], set[int]] = {}
    for rows in _dependants(dataset):
        if rows.model._meta.label not in (_REPLIES, Failure._meta.label):
            found.setdefault(rows.model, set()).update(rows.values_list("pk", flat=True))
    if any(keys for model, keys in found.items() if model._meta.label == "review.Study"):
        found = {model: keys for model, keys in found.items() if model._meta.label not in _PART_OF_A_STUDY}
    reasons = ", ".join(_in_words(model, keys) for model, keys in found.items() if keys)
    return reasons and f"{dataset.name!r} cannot be deleted, as other work rests on it: {reasons}."


def replies_to(dataset: Dataset) -> tuple[int, int]:
    """How many replies of models it has, and how many of those were paid for."""
    return _replies(dataset).count(), paid_for(_replies(dataset)).count()


def _replies(dataset: Dataset) -> QuerySet[Any]:
    (replies,) = (rows for rows in _dependants(dataset) if rows.model._meta.label == _REPLIES)
    return replies


def paid_for(replies: QuerySet[Any]) -> QuerySet[Any]:
    """An endpoint's reply counts as paid for unless its price was given as 0."""
    unpriced = Q(cost=None, evaluator__provider="endpoint") & ~Q(status=Status.FAILED)
    judged = Q(judgement__isnull=False) & (Q(judgement__cost=None) | Q(judgement__cost__gt=0))
    return replies.filter(Q(cost__gt=0) | unpriced | judged)


def delete_dataset(
    *, dataset: Dataset, with_paid_replies: bool = False, progress: Progress = no_progress
) -> int:
    """Deletes it with its instances, models' replies and imported images. Returns how many instances it had."""
    with unused(dataset.name), named_lock(f"import {dataset.name}"), transaction.atomic():
        # Whoever would put it to use has either done so by now, or will find it gone.
        if not Dataset.objects.select_for_update().filter(pk=dataset.pk).first():
            raise ConflictError(f"{dataset.name!r} has been deleted already.")
        list(dataset.every_instance.select_for_update().values_list("pk"))
        if reason := why_kept(dataset):
            raise ConflictError(reason)
        if not with_paid_replies and (paid := paid_for(_replies(dataset)).count()):
            raise ConflictError(
                f"{dataset.name!r} has {counted(paid, 'reply', 'replies')} of hosted models, which may have "
                "cost money. To delete them too, say so (--with-paid-replies)."
            )
        size = _discard(dataset)
    forget_all()  # some of it holds the dataset's answers
    with named_lock("store"):
        clear_deleted(progress)
    return size


def delete_unfinished() -> None:
    """Removes what imports that failed or were killed left behind, unless someone has put it to use.

    The caller holds the lock "store", so none of them is still running.
    """
    for dataset in Dataset.objects.filter(name__endswith=UNFINISHED):
        if not (why_kept(dataset) or replies_to(dataset)[0]):
            _discard(dataset)
    clear_deleted()


@transaction.atomic
def _discard(dataset: Dataset) -> int:
    """The dataset goes in one short step. Deleting its instances would keep reviewers waiting, so they move."""
    size = dataset.instances.count()
    dataset.every_instance.update(dataset=hidden_dataset())
    dataset.standings.all().delete()
    dataset.delete()
    return size


def hidden_dataset(metric: str = Metric.ACCURACY) -> Dataset:
    """One that shows nowhere, and that `clear_deleted` removes with all that it holds."""
    return Dataset.objects.create(name=secrets.token_hex(), deleted=True, metric=metric)


def outside_hidden(rows: QuerySet[_Row], dataset: str = "dataset") -> QuerySet[_Row]:
    """For a list across datasets. `dataset` is the path to a row's own. A join would slow every count."""
    hidden = list(Dataset._base_manager.filter(deleted=True).values_list("pk", flat=True))
    return rows.exclude(**{f"{dataset}__in": hidden}) if hidden else rows


def clear_deleted(progress: Progress = no_progress) -> None:
    """Deletes the instances of deleted datasets in batches, also those that a killed process left.

    The caller holds the lock "store".
    """
    for remains in Dataset._base_manager.filter(deleted=True):
        rows = remains.every_instance.filter(version=None, draft=None).values_list("image", "more_images")
        images = {sha256 for first, more in rows.iterator() for sha256 in (first, *more) if sha256}
        keys = list(remains.every_instance.order_by("-pk").values_list("pk", flat=True))
        replies = list(_replies(remains).order_by("pk").values_list("pk", flat=True))
        done, total = 0, len(replies) + len(keys)
        with suppress(ProtectedError):  # work that was under way has just come to rest on one of them
            # Replies go in batches of their own, since an instance may have those of any number of models.
            for batch in in_batches(replies, _REPLIES_AT_ONCE):
                apps.get_model(_REPLIES)._base_manager.filter(pk__in=batch).only("pk").delete()
                progress(done := done + len(batch), total)
            for batch in in_batches(keys, _BATCH):
                _delete_instances(remains, batch)
                progress(done := done + len(batch), total)
            remains.delete()
        delete_unused(images)
    delete_unkept_files()


@transaction.atomic
def _delete_instances(dataset: Dataset, keys: list[int]) -> None:
    for model, field in _protecting(Instance):
        if model._meta.label in (_REPLIES, Failure._meta.label):
            model._default_manager.filter(**{f"{field}__in": keys}).delete()
    dataset.every_instance.filter(pk__in=keys, previous__isnull=False).update(previous=None)
    dataset.every_instance.filter(pk__in=keys).only("dataset").delete()  # the manager reads it


def _protecting(model: type[Model]) -> Iterator[tuple[type[Model], str]]:
    """Each model whose rows keep one of this model's from being deleted, with the field that points here."""
    for relation in model._meta.get_fields(include_hidden=True):
        if getattr(relation, "on_delete", None) is PROTECT and relation.auto_created:
            field = relation.remote_field
            assert field is not None
            yield field.model, field.name


def _dependants(dataset: Dataset) -> Iterator[QuerySet[Any]]:
    """The rows outside the dataset that point into it. Found from the schema, so that none is forgotten."""
    for target, path in ((Dataset, ""), (Instance, "__dataset"), (Standing, "__dataset")):
        for model, field in _protecting(target):
            rows = model._base_manager.filter(**{f"{field}{path}": dataset})
            own = Q(dataset=dataset) | Q(dataset__deleted=True)
            yield rows.exclude(own) if model in (Instance, Standing) else rows


def _in_words(model: type[Model], keys: set[int]) -> str:
    if model is Instance:
        return f"{counted(len(keys), 'instance')} restyled from it"
    words = counted(len(keys), str(model._meta.verbose_name), str(model._meta.verbose_name_plural))
    if model._meta.label not in ("review.Study", _RELEASES):
        return words
    names = ", ".join(map(str, model._default_manager.filter(pk__in=sorted(keys)[:5])))
    return f"{words} ({names})" + " and the reviews there" * (model._meta.label != _RELEASES)
