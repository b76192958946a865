"""Starts Django for the commands that need the database."""

import atexit
import gc
import os
from functools import cache

from pixelproof.errors import InputError
from pixelproof.infrastructure.collector import collect_rarely, collector_paused


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
    with collector_paused():  # imports make many objects and no garbage
        import django

        django.setup()


def open_database() -> None:
    """Sets Django up, and creates or migrates the database. Import models and services only after this."""
    start_django()
    from django.db import OperationalError

    from pixelproof.apps.operations.upgrading import upgrade

    try:
        upgrade()
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {str(error).strip()}") from error


@cache
def spare_the_collector() -> None:
    """Spares a command most searches for cycles, and the last one too. They are slow once Django is loaded."""
    from django.db import connections

    collect_rarely()
    atexit.register(gc.freeze)
    # The last search would have closed the database. Only then does SQLite move its log into its file.
    atexit.register(connections.close_all)
