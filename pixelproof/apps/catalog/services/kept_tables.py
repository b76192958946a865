"""Keeps the tables of a dataset's source in the store, and gives them back."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from pixelproof.apps.catalog.models import Dataset, KeptTable
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.errors import InputError
from pixelproof.formats import thinning
from pixelproof.formats.reading.questions import QuestionTable
from pixelproof.formats.tables.files import TableFile
from pixelproof.formats.writeback.kept import KeptReading, files_of
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import store

_FOLDER = "sources"


class TableKeeper:
    """For one import, which holds the lock "store". Its tables replace the dataset's if it `is_whole`.

    Otherwise a table replaces one of the same name only if all of that one's instances `came_again`, by their keys.
    If it would replace any other, the source is kept in a `folder` of its own, or not at all if it adds no row.
    """

    def __init__(
        self,
        tables: Sequence[QuestionTable],
        earlier: Dataset | None,
        *,
        is_whole: bool,
        came_again: Collection[str],
        adds_rows: bool,
    ) -> None:
        self._tables, self._earlier, self._is_whole = tables, earlier, is_whole
        self._came_again, self._adds_rows = came_again, adds_rows
        self._kept: list[dict[str, object]] = []
        self.folder = ""  # known once the files are written. It ends in a slash

    def write_files(self, new_images: Collection[str], tick: Callable[[], None]) -> None:
        """An image inside a table is left out if an instance has it, since that stays as long as the dataset does."""
        images, hashes = set(new_images), dict[str, str]()
        if self._earlier:
            for first, more in self._earlier.every_instance.values_list("image", "more_images").iterator():
                images.update(filter(None, [first, *more]))
        with scratch_folder() as work:
            for table in self._tables:
                for name, file in files_of(table).items():
                    tick()
                    hashes[name] = hashes.get(name) or _keep(file, images, work / "table")
        if self._earlier and not self._is_whole and self._would_lose_rows(self._earlier, hashes):
            # The source's own name comes last, as a recipe's `{folder}` may stand for it.
            self.folder = f"added-{self._earlier.version_number + 1}/{self._tables[0].table.source.name}/"
            if not self._adds_rows:
                return
        for table in self._tables:
            reading = KeptReading.of(table, self.folder)
            files = {self.folder + name: hashes[name] for name in files_of(table)}
            self._kept.append(
                {"name": reading.scan.name, "reading": reading.model_dump_json(), "files": files}
            )

    def record(self, dataset: Dataset) -> None:
        names = {each["name"] for each in self._kept}
        for pk, name in list(dataset.kept_tables.values_list("pk", "name")):
            if self._is_whole or name in names:
                KeptTable.objects.filter(pk=pk).delete()
        KeptTable.objects.bulk_create((KeptTable(dataset=dataset, **each) for each in self._kept), 200)

    def _would_lose_rows(self, dataset: Dataset, hashes: Mapping[str, str]) -> bool:
        rows = dataset.instances.filter(supersedes=None).values_list("key", "source_file").iterator()
        needed = {file for key, file in rows if key not in self._came_again}
        names = {each.table.name for each in self._tables}
        return any(
            kept.name in names or any(hashes.get(name, own) != own for name, own in kept.files.items())
            for kept in dataset.kept_tables.all()
            if not needed.isdisjoint(reading_of(kept).scan.files)
        )


def reading_of(table: KeptTable) -> KeptReading:
    return KeptReading.model_validate_json(table.reading)


def restore_files(tables: Iterable[KeptTable], folder: Path) -> None:
    for name, sha256 in {name: each for table in tables for name, each in table.files.items()}.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (
                store.local_copy(file_name(sha256, folder=_FOLDER)) as kept,
                kept.open("rb") as thinned,
                path.open("wb") as whole,
            ):
                thinning.restore(thinned, lambda image: store.read(file_name(image)), whole)
        except FileNotFoundError:
            raise InputError(
                f"The store no longer holds {name}. Import the source again with `pixelproof import --update`."
            ) from None


def delete_unkept_files() -> None:
    """Those of deleted datasets, of replaced versions and of failed imports. The caller holds the lock "store"."""
    kept = {each for files in KeptTable.objects.values_list("files", flat=True) for each in files.values()}
    for name, _ in list(store.walk(_FOLDER)):
        if name.rpartition("/")[2] not in kept:
            store.delete(name)


def _keep(table: TableFile, images: Collection[str], draft: Path) -> str:
    with draft.open("w+b") as file:
        thinning.thin(table, images, file)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    if not store.exists(name := file_name(sha256, folder=_FOLDER)):
        store.move_in(name, draft)
    return sha256
