"""A database with rows in every table, for tests of the whole site."""

import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from pixelproof.apps.operations.backup import rows, schema
from tests.stored.fill import fill

_kept = {}


def load():
    """Filling takes seconds, so each process does it once and copies the rows from then on."""
    ContentType.objects.clear_cache()
    if not _kept:
        fill()
        _kept.update({model: list(rows.read(model)) for model in schema.models_at(schema.applied()).values()})
        return
    with connection.cursor() as cursor:
        for model, parts in _kept.items():
            cursor.execute(f"DELETE FROM {model._meta.db_table}")
            for part in parts:
                rows.write(model, list(rows.fields_of(model)), part)


@pytest.fixture
def filled(db):
    load()
    yield
    ContentType.objects.clear_cache()
