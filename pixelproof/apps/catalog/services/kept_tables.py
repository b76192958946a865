"""Keeps the tables of a dataset's source in the store, and gives them back."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from io import BufferedIOBase
from pathlib import Path
from typing import cast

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

    Otherwise they replace each table whose instances all `came_again`, by their keys, and another split of the
    same table joins it. If they would overwrite any other, the source is kept in a `folder` of its own.
    A source that adds no row is kept only in the place of itself.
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
        # These are known once the files are written.
        self.folder = ""  # it ends in a slash
        self.replaced_files: set[str] = set()  # their instances lie in this source from now on
        self._replaced: list[int] = []

    @property
    def keeps_source(self) -> bool:
        return bool(self._kept)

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
        joined: set[str] = set()
        if self._earlier and not self._is_whole:
            rows = self._earlier.instances.filter(supersedes=None).exclude(source_file="")
            again, needed = set[str](), set[str]()
            for key, name in rows.values_list("key", "source_file").iterator():
                (again if key in self._came_again else needed).add(name)
            joined = self._make_room(self._earlier, hashes, again=again, needed=needed)
            if not self._adds_rows and (self.folder or (hashes and not again <= hashes.keys())):
                self._replaced, self.replaced_files = [], set()
                return
        for table in self._tables:
            reading = KeptReading.of(table, self.folder, every_split=table.table.name in joined)
            files = {self.folder + name: hashes[name] for name in files_of(table)}
            self._kept.append(
                {"name": reading.scan.name, "reading": reading.model_dump_json(), "files": files}
            )

    def record(self, dataset: Dataset) -> None:
        names = {each["name"] for each in self._kept}
        for pk, name in list(dataset.kept_tables.values_list("pk", "name")):
            if self._is_whole or name in names or pk in self._replaced:
                KeptTable.objects.filter(pk=pk).delete()
        KeptTable.objects.bulk_create((KeptTable(dataset=dataset, **each) for each in self._kept), 200)

    def _make_room(
        self, dataset: Dataset, hashes: Mapping[str, str], *, again: set[str], needed: set[str]
    ) -> set[str]:
        """Some instances of the files `again` came again, and some of `needed` did not. Names the tables that join."""
        tables, joined = {each.table.name: each for each in self._tables}, set()
        for kept in dataset.kept_tables.all():
            files, namesake = reading_of(kept).scan.files, tables.get(kept.name)
            if needed.isdisjoint(files):
                if not again.isdisjoint(files):
                    self._replaced.append(kept.pk)
                    self.replaced_files.update(files)
            elif namesake and _is_split_of(namesake, kept):
                joined.add(kept.name)
            elif namesake or any(hashes.get(name, own) != own for name, own in kept.files.items()):
                # The source's own name comes last, as a recipe's `{folder}` may stand for it.
                self.folder = f"added-{dataset.version_number + 1}/{self._tables[0].table.source.name}/"
        return set() if self.folder else joined


def _is_split_of(table: QuestionTable, kept: KeptTable) -> bool:
    """It compares whole files, since the kept ones lack only the images that were stored at the time."""
    files = files_of(table)
    if (
        not table.table.only_split
        or table.recipe != reading_of(kept).recipe
        or files.keys() != kept.files.keys()
    ):
        return False
    with scratch_folder() as old:
        restore_files([kept], old)
        return all(_sha256(file) == _sha256(old / name) for name, file in files.items())


def _sha256(table: TableFile) -> str:
    with table.open("rb") as file:
        return hashlib.file_digest(cast("BufferedIOBase", file), "sha256").hexdigest()


def reading_of(table: KeptTable) -> KeptReading:
    return KeptReading.model_validate_json(table.reading)


def name_in_source(reading: KeptReading) -> str:
    """The table's name without the folder that a `TableKeeper` may have put in front."""
    return re.sub(rf"^added-\d+/{re.escape(reading.source)}/", "", reading.scan.name)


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
    with draft.open("wb") as file:
        thinning.thin(table, images, file)
    sha256 = _sha256(draft)
    if not store.exists(name := file_name(sha256, folder=_FOLDER)):
        store.move_in(name, draft)
    return sha256
