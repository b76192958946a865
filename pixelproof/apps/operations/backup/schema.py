"""The tables as they were after any set of migrations, which need not be this release's latest."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from pixelproof.apps.operations import upgrading

# Who is logged in, who failed to, which workers run and which forms were just sent: none of it outlasts a restore.
_PASSING = ("django_session", "axes_", "console_")
# Django fills these by itself, so rows in them are no sign that anybody has worked here.
_FILLED_AT_SETUP = ("django_", "auth_permission", "auth_group")


def applied() -> list[str]:
    return sorted(f"{app}.{name}" for app, name in MigrationRecorder(connection).applied_migrations())


def unknown(migrations: Collection[str]) -> list[str]:
    """Those of a later release."""
    return sorted(set(migrations) - {".".join(key) for key in MigrationLoader(None).disk_migrations})


def models_at(migrations: Collection[str]) -> dict[str, type[Model]]:
    """Those worth keeping, by table."""
    loader = MigrationLoader(None, replace_migrations=False)
    state = loader.project_state([key for key in loader.graph.nodes if ".".join(key) in migrations])
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and not model._meta.db_table.startswith(_PASSING)
    }


def holds_data() -> bool:
    with connection.cursor() as cursor:
        for table in _own_tables():
            if not table.startswith(_FILLED_AT_SETUP + _PASSING):
                cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
                if cursor.fetchone():
                    return True
    return False


@contextmanager
def rebuilt_at(migrations: Collection[str]) -> Iterator[None]:
    """Gives the block empty tables of that schema, then migrates what it put there, all in one transaction."""
    with upgrading.schema_transaction():
        _on_own_tables("DROP TABLE {} CASCADE" if connection.vendor == "postgresql" else "DROP TABLE {}")
        upgrading.migrate(only=migrations)
        # The backup has its own copy of any row that a migration adds.
        _on_own_tables("DELETE FROM {}", but=MigrationRecorder.Migration._meta.db_table)
        yield
        connection.check_constraints()
        upgrading.migrate_fully()


def _own_tables() -> list[str]:
    """By the apps that the database itself names, as a later release may have added some."""
    prefixes = ("django_", *{f"{migration.partition('.')[0]}_" for migration in applied()})
    return [table for table in connection.introspection.table_names() if table.startswith(prefixes)]


def _on_own_tables(statement: str, *, but: str = "") -> None:
    with connection.cursor() as cursor:
        for table in _own_tables():
            if table != but:
                cursor.execute(statement.format(connection.ops.quote_name(table)))
