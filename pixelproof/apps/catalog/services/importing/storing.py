"""Stores a staged import: the files first, then the rows. The dataset gets all of them or none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

from pixelproof.apps.catalog.models import Dataset, Instance, Standing, StoredImage
from pixelproof.apps.catalog.services import images
from pixelproof.apps.catalog.services.datasets import UNFINISHED, terms_of
from pixelproof.apps.catalog.services.deleting import delete_unfinished
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.importing.left_out import remember_left_out
from pixelproof.apps.catalog.services.importing.spool import open_spool
from pixelproof.apps.catalog.services.importing.staging import PLACE, Staged
from pixelproof.apps.catalog.services.kept_tables import TableKeeper, delete_unkept_files
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.versions import record_version
from pixelproof.errors import ConflictError
from pixelproof.formats.records import Terms
from pixelproof.infrastructure.batches import insert_batch, let_others_write, set_columns
from pixelproof.infrastructure.planning import refresh_statistics

_BATCH = 200
_ROWS_AT_ONCE = 10_000
_UNLESS_THERE = "ON CONFLICT DO NOTHING"
_CACHE_KIB = 32_000
_IMAGE_COLUMNS = [field.attname for field in StoredImage._meta.fields]


@dataclass(frozen=True)
class About:
    """What an import says of its dataset as a whole. An empty metric or headline leaves the dataset's own."""

    terms: Terms
    metric: str
    headline: dict[str, Any]
    recipe: str
    source: str  # the name of its file or folder
    tables: TableKeeper


def store(
    *, name: str, about: About, staged: Staged, tick: Callable[[], None], finish: Callable[[], None]
) -> None:
    """`finish` is called as the last step that can still be undone, and raises if the import was cancelled."""
    earlier = Dataset.objects.filter(name=name).first()
    number = earlier.version_number + 1 if earlier else 1
    with stored_files(about, staged, tick):
        if connection.vendor == "sqlite" and len(staged.instances) > _ROWS_AT_ONCE:
            _store_in_batches(name, about, staged, number, finish)
        else:
            with transaction.atomic():
                dataset = described(name, about)
                _insert_instances(dataset, about, staged, number)
                _complete(dataset, about, staged, number)
                finish()


@contextmanager
def stored_files(about: About, staged: Staged, tick: Callable[[], None]) -> Iterator[None]:
    """Around the storing of the rows. If that fails, it removes the files again, and any rows that were set aside."""
    delete_unfinished()
    written: list[str] = []
    try:
        with open_spool() as image_rows:
            for sha256, picture in staged.pictures:
                if sha256 in staged.used_images:
                    tick()
                    image = images.write_files(picture=picture, on_write=written.append)
                    image_rows.append([getattr(image, column) for column in _IMAGE_COLUMNS])
            about.tables.write_files(staged.used_images, tick)
            tick()
            with _large_cache():
                # An image without an instance shows nowhere, so these need not arrive together.
                insert(StoredImage, _IMAGE_COLUMNS, image_rows, suffix=_UNLESS_THERE)
                yield
    except BaseException:
        delete_unfinished()
        images.delete_unused(written)
        images.delete_unused_files(written)
        raise
    delete_unkept_files()


def _store_in_batches(
    name: str, about: About, staged: Staged, number: int, finish: Callable[[], None]
) -> None:
    """SQLite has one writer, so reviewers would wait for the whole of one long transaction.

    The batches go into a dataset that is named as unfinished. It gets the real name only once it is whole.
    """
    unfinished = name[:150] + UNFINISHED
    if Dataset.objects.filter(name=unfinished).exists():
        raise ConflictError(f"{unfinished!r} is left from an earlier import, and is in use. Rename it first.")
    new = described(unfinished, about)
    _insert_instances(new, about, staged, number)
    if not Dataset.objects.filter(name=name).exists():
        _complete(new, about, staged, number)
        finish()
        Dataset.objects.filter(pk=new.pk).update(name=name)
        return
    let_others_write()
    with transaction.atomic():
        dataset = described(name, about)
        new.instances.update(dataset=dataset)
        new.delete()
        _complete(dataset, about, staged, number)
        finish()


def _insert_instances(dataset: Dataset, about: About, staged: Staged, number: int) -> None:
    folder = about.tables.folder
    rows = ((dataset.pk, number, *row, f"{folder}{file}", at, part) for *row, file, at, part in staged.rows())
    insert(Instance, ["dataset_id", "added_in", *staged.columns], rows)


def _complete(dataset: Dataset, about: About, staged: Staged, number: int) -> None:
    tables = about.tables
    staged.skipped = [
        each._replace(file=tables.folder + each.file) for each in staged.skipped if tables.keeps_source
    ]
    _follow_moves(dataset, staged, tables)
    apply_findings(dataset, staged)
    if number == 1:
        dataset.versions.create(number=1, source=about.source, added=len(staged.instances))
    elif staged.instances:
        added = [
            (None, pk)
            for pk in dataset.instances.filter(added_in=number).order_by("pk").values_list("pk", flat=True)
        ]
        unchanged = dataset.instances.filter(supersedes=None).count() - len(added)
        record_version(
            dataset, source=about.source, rows={"added": added}, added=len(added), unchanged=unchanged
        )


def _follow_moves(dataset: Dataset, staged: Staged, tables: TableKeeper) -> None:
    """The rows of a table that was replaced may lie further down, or in another file."""
    if tables.replaced_files:
        places = {key: (tables.folder + file, *at) for key, (file, *at) in staged.places.items()}
        stored = dataset.instances.values_list("pk", "key", *PLACE).iterator()
        moved = [
            (*now, pk)
            for pk, key, *was in stored
            if was[0] in tables.replaced_files and (now := places.get(key)) and now != tuple(was)
        ]
        set_columns(Instance, PLACE, moved)


def apply_findings(dataset: Dataset, staged: Staged) -> None:
    """What was known of the rows' labels where they were exported, and which rows were left out."""
    remember_left_out(dataset, staged.skipped)
    Standing.objects.bulk_create(
        (_standing(dataset, *each) for each in staged.standings.items()), ignore_conflicts=True
    )
    _keep_out(dataset, staged.left_out)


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


def described(name: str, about: About) -> Dataset:
    """The dataset of that name, made if need be, with what the import says of it."""
    dataset, _ = Dataset.objects.get_or_create(name=name)
    terms = terms_of(dataset) | about.terms
    dataset.licence, dataset.credit = terms.licence, terms.credit
    dataset.not_for_training = terms.not_for_training
    dataset.metric = about.metric or dataset.metric
    dataset.stated_headline = about.headline or dataset.stated_headline
    dataset.recipe = about.recipe
    dataset.save()
    about.tables.record(dataset)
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
            lost += [each for each in instances if not labels.final(each, Purpose.RELEASE).left_out]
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


def insert(model: type[Model], columns: list[str], rows: Iterable[Sequence[Any]], suffix: str = "") -> None:
    remaining, written = iter(rows), 0
    for number, first in enumerate(remaining):
        if number:
            let_others_write()
        written += insert_batch(model, columns, chain([first], islice(remaining, _ROWS_AT_ONCE - 1)), suffix)
    refresh_statistics(model, written=written)
