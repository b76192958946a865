"""Brings the database up to this release: all of the way, or not at all."""

import pkgutil
import shlex
import sqlite3
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import DatabaseError, connection, transaction

from pixelproof.errors import InputError

LEAST_SQLITE = (3, 35)  # it has RETURNING, by which many rows that are written at once get their ids
SQLITE_REMEDY = (
    "Use a Python that is built with a newer SQLite, such as one from conda-forge or `uv python install`, "
    "or set DATABASE_URL to a PostgreSQL database. `pixelproof backup` works here, to carry the data over."
)
_ALREADY_THERE = ("already exists", "duplicate column")


def too_old() -> str:
    """Why this database cannot be used; empty if it can."""
    if connection.vendor != "sqlite" or sqlite3.sqlite_version_info >= LEAST_SQLITE:
        return ""
    least = ".".join(map(str, LEAST_SQLITE))
    return f"This Python has SQLite {sqlite3.sqlite_version}, and PixelProof needs {least} or newer."


def upgrade() -> None:
    if problem := too_old():
        raise InputError(f"{problem} {SQLITE_REMEDY}")
    if _is_current():
        return
    with _alone():
        if not _is_current():  # another command may have done it while this one waited
            with schema_transaction():
                migrate_fully()


@contextmanager
def schema_transaction() -> Iterator[None]:
    """SQLite changes a schema inside a transaction only if foreign keys were switched off before it began."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def migrate_fully() -> None:
    """Also adds the permissions of new models."""
    from django.contrib.contenttypes.models import ContentType
    from django.core.management import call_command

    migrate()
    ContentType.objects.clear_cache()
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def migrate(only: Collection[str] | None = None) -> None:
    """Inside `schema_transaction`. `only` names migrations as "app.name"."""
    from django.db.migrations.executor import MigrationExecutor

    started: list[Any] = []

    def follow(action: str, *details: Any) -> None:
        if action == "apply_start":
            started.append(details[0])
        elif action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()  # it will not alter a table while checks of its rows are pending

    executor = MigrationExecutor(connection, follow)
    latest = executor.loader.graph.leaf_nodes()
    plan = [step for step in executor.migration_plan(latest) if only is None or str(step[0]) in only]
    try:
        executor.migrate(latest, plan=plan)
    except DatabaseError as error:
        if started and any(sign in str(error) for sign in _ALREADY_THERE):
            raise InputError(_unrecorded(started[-1], error)) from error
        raise


def _unrecorded(migration: Any, error: DatabaseError) -> str:
    """Up to 0.2.0, a kill could fall between a migration's commit and its record."""
    words = [sys.executable, "-m", "django", "migrate", "--fake", migration.app_label, migration.name]
    return (
        f"An earlier upgrade was cut short: the migration {migration} was applied but not recorded "
        f"({str(error).strip()}). No data is lost. Record it with the command below, in the same environment, "
        f"and then try again.\n  {shlex.join([*words, '--settings', 'pixelproof.settings'])}"
    )


def _is_current() -> bool:
    """By the names of the files, since importing every migration would slow each command's start."""
    if "django_migrations" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        applied = set(cursor.fetchall())
    return all(
        (app.label, module.name) in applied
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    )


@contextmanager
def _alone() -> Iterator[None]:
    """Keeps two commands that start together from migrating at once."""
    from filelock import FileLock

    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('pixelproof migrate'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock_all()")
