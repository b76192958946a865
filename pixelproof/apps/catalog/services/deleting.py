"""Deletes a dataset: whole and at once for its users, and then row by row."""

from contextlib import suppress

from django.apps import apps
from django.db import transaction
from django.db.models import ProtectedError

from pixelproof.apps.catalog.models import Dataset, Failure, Instance
from pixelproof.apps.catalog.services.datasets import UNFINISHED, hidden_dataset
from pixelproof.apps.catalog.services.dependants import (
    REPLIES,
    paid_for,
    protecting,
    replies_of,
    replies_to,
    why_kept,
)
from pixelproof.apps.catalog.services.images import delete_unused
from pixelproof.apps.catalog.services.kept_tables import delete_unkept_files
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.jobs.usage import unused
from pixelproof.errors import ConflictError
from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.kept import forget_all
from pixelproof.infrastructure.locks import named_lock
from pixelproof.markup import counted

_BATCH = 2000
_REPLIES_AT_ONCE = 10_000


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
        if not with_paid_replies and (paid := paid_for(replies_of(dataset)).count()):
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


def clear_deleted(progress: Progress = no_progress) -> None:
    """Deletes the instances of deleted datasets in batches, also those that a killed process left.

    The caller holds the lock "store".
    """
    for remains in Dataset._base_manager.filter(deleted=True):
        rows = remains.every_instance.filter(version=None, draft=None).values_list("image", "more_images")
        images = {sha256 for first, more in rows.iterator() for sha256 in (first, *more) if sha256}
        keys = list(remains.every_instance.order_by("-pk").values_list("pk", flat=True))
        replies = list(replies_of(remains).order_by("pk").values_list("pk", flat=True))
        done, total = 0, len(replies) + len(keys)
        with suppress(ProtectedError):  # work that was under way has just come to rest on one of them
            # Replies go in batches of their own, since an instance may have those of any number of models.
            for batch in in_batches(replies, _REPLIES_AT_ONCE):
                apps.get_model(REPLIES)._base_manager.filter(pk__in=batch).only("pk").delete()
                progress(done := done + len(batch), total)
            for batch in in_batches(keys, _BATCH):
                _delete_instances(remains, batch)
                progress(done := done + len(batch), total)
            remains.delete()
        delete_unused(images)
    delete_unkept_files()


@transaction.atomic
def _delete_instances(dataset: Dataset, keys: list[int]) -> None:
    for model, field in protecting(Instance):
        if model._meta.label in (REPLIES, Failure._meta.label):
            model._default_manager.filter(**{f"{field}__in": keys}).delete()
    dataset.every_instance.filter(pk__in=keys, previous__isnull=False).update(previous=None)
    dataset.every_instance.filter(pk__in=keys).only("dataset").delete()  # the manager reads it
