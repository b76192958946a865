"""Puts a backup in the place of the database, whole or not at all."""

import json
from collections import Counter
from pathlib import Path

from django.db import IntegrityError, connection

from pixelproof.apps.console.models import Worker
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.operations import workers
from pixelproof.apps.operations.backup import archive, files, rows, schema
from pixelproof.apps.operations.backup.contents import Contents
from pixelproof.errors import ConflictError
from pixelproof.infrastructure.planning import refresh_statistics


def check(*, path: Path) -> Contents:
    """Reads the whole file, and refuses one that is damaged or that this release cannot restore."""
    found: Counter[str] = Counter()
    stored = 0
    with archive.reading(path) as (manifest, members):
        if schema.unknown(manifest.migrations):
            raise archive.too_new(path, manifest.version)
        for member in members:
            if member.section == archive.FILES:
                stored += 1
                continue
            try:
                found[_table(member)] += len(json.load(member.content))
            except (ValueError, TypeError):
                raise archive.damaged(path, f"{member.name} cannot be read") from None
    if found != Counter(manifest.rows):
        raise archive.damaged(path, "its rows are not those that it lists")
    return Contents.of(manifest, files=stored, missing=manifest.images - stored)


def restore(*, path: Path, replace: bool = False, progress: Progress = no_progress) -> Contents:
    """Builds the backup's own schema, fills it, and migrates it as an upgrade would have."""
    if not replace and schema.holds_data():
        raise ConflictError(
            "This database already holds data, which a restore would erase. Restore into an empty one, "
            "or back this one up and pass --replace."
        )
    if Worker._meta.db_table in connection.introspection.table_names() and (running := workers.living()):
        raise ConflictError(
            f"The worker {running[0]} is using this database, and would write into the restored one. "
            "Stop the server and the workers first. One that was killed counts for another 35 s."
        )
    contents = check(path=path)
    try:
        with (
            files.all_or_none() as put,
            archive.reading(path) as (manifest, members),
            schema.rebuilt_at(manifest.migrations),
        ):
            models, done = schema.models_at(manifest.migrations), 0
            for member in members:
                if member.section == archive.FILES:
                    put(member.name, member.content)
                    done += 1
                else:
                    table, part = _table(member), json.load(member.content)
                    rows.write(models[table], manifest.columns[table], part)
                    done += len(part)
                progress(done, contents.rows + contents.files)
            rows.continue_numbering(models.values())
            for table, model in models.items():
                refresh_statistics(model, written=manifest.rows.get(table, 0))
    except IntegrityError as error:
        raise archive.damaged(path, str(error).splitlines()[0]) from None
    return contents


def _table(member: archive.Member) -> str:
    return member.name.partition("/")[0]
