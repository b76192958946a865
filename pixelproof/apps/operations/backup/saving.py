"""Makes a backup while people go on reviewing."""

from importlib.metadata import version
from pathlib import Path

from django.utils import timezone

from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.operations.backup import archive, files, rows, schema
from pixelproof.apps.operations.backup.contents import Contents
from pixelproof.errors import ConflictError, InputError
from pixelproof.infrastructure.moments import one_moment
from pixelproof.infrastructure.storage import store


def back_up(*, path: Path, overwrite: bool = False, progress: Progress = no_progress) -> Contents:
    """Takes the database at the schema that it has, so that a backup can come before an upgrade."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give a name such as pixelproof.tar.zst.")
    if path.exists() and not overwrite:
        raise ConflictError(f"{path} exists. Choose another name, or pass --overwrite.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    with archive.writing(path) as writer:
        with one_moment():
            manifest = _add_tables(writer, progress)
        # A file is stored before any row names it, so all that those rows need are there by now.
        count = _add_files(writer, manifest, progress)
    return Contents.of(manifest, files=count)


def _add_tables(writer: archive.Writer, progress: Progress) -> archive.Manifest:
    migrations = schema.applied()
    if later := schema.unknown(migrations):
        raise InputError(f"A newer PixelProof has migrated this database ({later[0]}). Back it up with that.")
    if not schema.holds_data():
        raise InputError(
            "There is nothing to back up. Are PIXELPROOF_HOME and DATABASE_URL as the server has them?"
        )
    models = schema.models_at(migrations)
    manifest = archive.Manifest(
        format=archive.FORMAT,
        version=version("pixelproof"),
        created_at=timezone.now().isoformat(timespec="seconds"),
        migrations=migrations,
        columns={table: list(rows.fields_of(model)) for table, model in models.items()},
        rows={table: model._base_manager.count() for table, model in models.items()},
    )
    writer.add_json(archive.MANIFEST, vars(manifest))
    done = 0
    for table, model in models.items():
        for number, part in enumerate(rows.read(model)):
            writer.add_json(f"{archive.TABLES}/{table}/{number}.json", part)
            progress(done := done + len(part), sum(manifest.rows.values()) + manifest.images)
    return manifest


def _add_files(writer: archive.Writer, manifest: archive.Manifest, progress: Progress) -> int:
    count, before = 0, sum(manifest.rows.values())
    for name in files.lasting_names():
        try:
            file = store.open(name)
        except FileNotFoundError:  # such as the image of an import that has just been undone
            continue
        with file:
            size = file.seek(0, 2)  # of this very file, which another of its name may replace meanwhile
            file.seek(0)
            writer.add(f"{archive.FILES}/{name}", file, size)
        count += 1
        progress(before + count, before + max(manifest.images, count))
    return count
