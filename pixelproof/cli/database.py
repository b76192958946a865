"""Starts Django for the commands that need the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pixelproof.errors import InputError


def open_database() -> None:
    """Sets Django up, and creates or migrates the database. Import models and services only after this."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
    import django
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    django.setup()
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {str(error).strip()}") from error


@contextmanager
def _alone() -> Iterator[None]:
    """Keeps two commands that start together from migrating at once."""
    from django.conf import settings
    from django.db import connection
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
