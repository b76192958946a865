"""Starts Django for the commands that need the database."""

import gc
import os

from pixelproof.errors import InputError


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pixelproof.settings")
    collecting = gc.isenabled()
    gc.disable()  # imports make many objects and no garbage, so collecting meanwhile only costs time
    try:
        import django

        django.setup()
    finally:
        if collecting:
            gc.enable()


def open_database() -> None:
    """Sets Django up, and creates or migrates the database. Import models and services only after this."""
    start_django()
    from django.db import OperationalError

    from pixelproof.apps.operations.upgrading import upgrade

    try:
        upgrade()
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {str(error).strip()}") from error
