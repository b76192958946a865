"""Freezes a version of a dataset, and hands a frozen one out."""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.entries import columns_left_out
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.releases.models import Release
from pixelproof.apps.releases.services.building import build
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.release import packed, prose
from pixelproof.formats.release.edition import Freeze
from pixelproof.formats.release.folder import CHECKSUMS, differing_files
from pixelproof.formats.writing.zips import streamed
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import store
from pixelproof.markup import counted
from review.services.log import record_look


@dataclass(frozen=True)
class Released:
    release: Release
    new: bool = False
    caveats: list[str] = field(default_factory=list)
    columns_left_out: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        names = ("version", "instances", "excluded", "corrected", "sha256", "download_url")
        stored = {name: getattr(self.release, name) for name in names}
        said = {"new": self.new, "caveats": self.caveats, "columns_left_out": self.columns_left_out}
        return {"dataset": self.release.dataset.name, **stored, **said}

    def __str__(self) -> str:
        release = self.release
        opening = f"Froze {release}" if self.new else f"{release} is as it was frozen"
        counts = f"{release.excluded:,} left out, {release.corrected:,} corrected"
        lines = [f"{opening}: {counted(release.instances, 'instance')}, {counts}.", *self.caveats]
        if names := ", ".join(self.columns_left_out):
            lines.append(
                f"Extra columns that it does not hold: {names}. A new version can, with --column NAME."
            )
        return "\n".join(lines)


def check_releasable(params: Freeze) -> Dataset:
    dataset = get_dataset(name=params.dataset)
    if not dataset.instances.exists():
        raise InputError(f"The dataset {dataset.name!r} has no instances.")
    if params.edition.columns:
        columns_left_out(dataset, named=params.edition.columns)
    return dataset


def freeze(params: Freeze, *, actor: str, progress: Progress = no_progress) -> Released:
    """A version that exists is built again and compared: it is an error if a byte would change."""
    dataset, edition = check_releasable(params), params.edition
    with scratch_folder() as work:
        (folder := work / "release").mkdir()
        facts, checksums = build(
            dataset=dataset, edition=edition, folder=folder, actor=actor, progress=progress
        )
        built = {
            "sha256": hashlib.sha256(checksums.encode()).hexdigest(),
            "instances": facts.instances,
            "excluded": facts.counts.excluded.total(),
            "corrected": facts.counts.corrected.total(),
        }
        file_name = Release(**built).file_name
        taken = dataset.releases.filter(version=edition.version).exclude(sha256=built["sha256"]).exists()
        if not taken and not store.exists(file_name):
            packed.pack(folder, work / "packed", progress)
            store.move_in(file_name, work / "packed")
    release, new = dataset.releases.get_or_create(version=edition.version, defaults=built)
    if release.sha256 != built["sha256"]:
        raise ConflictError(_conflict(release, checksums))
    return Released(release, new, prose.caveats(facts), facts.columns_left_out)


def get_release(*, dataset: Dataset, version: str) -> Release:
    if release := dataset.releases.filter(version=version).first():
        return release
    known = ", ".join(dataset.releases.values_list("version", flat=True)[:20])
    raise InputError(
        f"{dataset.name!r} has no release {version!r}." + (f" It has: {known}." if known else "")
    )


def record_fetch(*, release: Release, actor: str) -> None:
    """Its card shows the results of the studies that there were."""
    for study in release.dataset.studies.filter(created_at__lte=release.created_at):
        record_look(study=study, actor=actor, what=f"the files of release {release.version}")


def _stored(release: Release) -> IO[bytes]:
    if not store.exists(release.file_name):
        raise InputError(
            f"The stored files of {release} are gone. Restore {release.file_name} from a backup."
        )
    return store.open(release.file_name)


def as_zip(release: Release) -> Iterator[bytes]:
    return streamed(packed.files(_stored(release)))


def unpack(*, release: Release, out: Path) -> None:
    for name, file in packed.files(_stored(release)):
        if not (path := out / name).resolve().is_relative_to(out.resolve()):
            raise InputError(f"The stored files of {release} are damaged: {name!r} lies outside them.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)


def _conflict(release: Release, checksums: str) -> str:
    with _stored(release) as file, ZipFile(file) as archive:
        names = differing_files(archive.read(CHECKSUMS).decode(), checksums)
    names.sort(key=lambda name: name.count("/"))
    listed = ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
    return (
        f"{release} is frozen, and would now differ in {listed}. Choose a new version. "
        "The frozen files are still there: download them, or use `pixelproof release --stored`."
    )
