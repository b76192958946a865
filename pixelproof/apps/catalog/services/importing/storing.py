"""Stores a staged import: the files first, then every instance in one short transaction."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

from pixelproof.apps.catalog.models import Dataset, Instance, Standing, StoredImage
from pixelproof.apps.catalog.services import images
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.importing.spool import open_spool
from pixelproof.apps.catalog.services.importing.staging import Staged
from pixelproof.apps.catalog.services.labels import Labels, Purpose
from pixelproof.apps.console.batches import in_batches
from pixelproof.formats.records import Terms

_BATCH = 200
_IMAGES_AT_ONCE = 10_000
_UNLESS_THERE = "ON CONFLICT DO NOTHING"
_CACHE_KIB = 32_000
_IMAGE_COLUMNS = [field.attname for field in StoredImage._meta.fields]


def store(*, name: str, terms: Terms, staged: Staged, tick: Callable[[], None], metric: str = "") -> None:
    written: list[str] = []
    try:
        with open_spool() as image_rows:
            for sha256, picture in staged.pictures:
                if sha256 in staged.used_images:
                    tick()
                    image = images.write_files(picture=picture, on_write=written.append)
                    image_rows.append([getattr(image, column) for column in _IMAGE_COLUMNS])
            tick()  # the last chance to cancel

            # An image without an instance shows nowhere, so all but the last batch can go in beforehand.
            last: list[Any] = []
            for number, last in enumerate(in_batches(image_rows, _IMAGES_AT_ONCE), 1):
                if number * _IMAGES_AT_ONCE < len(image_rows):
                    with _large_cache(), transaction.atomic():
                        _insert(StoredImage, _IMAGE_COLUMNS, last, suffix=_UNLESS_THERE)
            with _large_cache(), transaction.atomic():
                dataset = _dataset(name, terms, metric)
                _insert(StoredImage, _IMAGE_COLUMNS, last, suffix=_UNLESS_THERE)
                _insert(
                    Instance, ["dataset_id", *staged.columns], ((dataset.pk, *row) for row in staged.rows())
                )
                Standing.objects.bulk_create(
                    (_standing(dataset, *each) for each in staged.standings.items()), ignore_conflicts=True
                )
                _keep_out(dataset, staged.left_out)
    except BaseException:
        images.delete_unused(written)
        images.delete_unused_files(written)
        raise


@contextmanager
def _large_cache() -> Iterator[None]:
    """Hashes land all over their indexes, so SQLite's usual 2 MB would write and read a page for each row."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size")
        [usual] = cursor.fetchone()
        cursor.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA cache_size = {usual}")


def _dataset(name: str, terms: Terms, metric: str) -> Dataset:
    dataset, _ = Dataset.objects.get_or_create(name=name)
    terms = terms_of(dataset) | terms
    dataset.licence, dataset.credit = terms.licence, terms.credit
    dataset.not_for_training = terms.not_for_training
    dataset.metric = metric or dataset.metric
    dataset.save()
    return dataset


def _keep_out(dataset: Dataset, reasons: dict[str, str]) -> None:
    """An exported row may be unfit for a cause that did not travel with it, such as a ruling on its draft.

    It becomes defective, and loses any ruling of its own, so that it waits for a new one.
    """
    keys = list(reasons)
    while keys:
        labels, lost = Labels(dataset), []
        for start in range(0, len(keys), _BATCH):
            instances = dataset.instances.filter(key__in=keys[start : start + _BATCH])
            lost += [each for each in instances if not labels.exclusion(each, Purpose.RELEASE)]
        for each in lost:
            each.defect, each.ruling = f"left out where it was exported: {reasons[each.key]}", ""
            each.corrected_answer, each.added_answers = "", []
        Instance.objects.bulk_update(lost, ["defect", "ruling", "corrected_answer", "added_answers"], _BATCH)
        if not lost:
            return  # otherwise a ruling that is now gone may have been what kept another row out


def _standing(dataset: Dataset, task: str, status: str) -> Standing:
    if status in Standing.Ruling.values:
        return Standing(dataset=dataset, task=task, ruling=status)
    return Standing(dataset=dataset, task=task, audit=status, evidence=Standing.IMPORTED)


def _insert(model: type[Model], columns: list[str], rows: Iterable[Sequence[Any]], suffix: str = "") -> None:
    """Plain SQL, as `bulk_create` would hold SQLite's write lock several times as long.

    One row to a statement: for one with many, SQLite first copies every page that it changes to a journal.
    """
    quote = connection.ops.quote_name
    head = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES"
    slots = f"({', '.join(['%s'] * len(columns))})"
    remaining = iter(rows)
    with connection.cursor() as cursor:
        while batch := list(islice(remaining, _BATCH)):
            cursor.executemany(f"{head} {slots} {suffix}", batch)
