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
from pixelproof.markup import counted


def back_up(
    *, path: Path, overwrite: bool = False, incomplete: bool = False, progress: Progress = no_progress
) -> Contents:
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
            needed = files.needed_names(manifest)
        # A file is stored before any row names it, so all that those rows need are there by now.
        saved = _add_files(writer, manifest, progress)
        # Of those that are missing, only the ones still in use count: a dataset may have been deleted meanwhile.
        if (
            (missing := needed - saved)
            and (missing := missing & files.needed_names(manifest))
            and not incomplete
        ):
            raise InputError(
                f"No backup was made, as the store lacks {counted(len(missing), 'file')}, such as {min(missing)}. "
                "Is PIXELPROOF_STORE as the server has it? To back up what is left, pass --incomplete."
            )
    return Contents.of(manifest, files=len(saved), missing=len(missing))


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


def _add_files(writer: archive.Writer, manifest: archive.Manifest, progress: Progress) -> set[str]:
    saved: set[str] = set()
    before = sum(manifest.rows.values())
    for name in files.lasting_names():
        try:
            file = store.open(name)
        except FileNotFoundError:  # such as the image of an import that has just been undone
            continue
        with file:
            size = file.seek(0, 2)  # of this very file, which another of its name may replace meanwhile
            file.seek(0)
            writer.add(f"{archive.FILES}/{name}", file, size)
        saved.add(name)
        progress(before + len(saved), before + max(manifest.images, len(saved)))
    return saved
