"""Checks of the database. They change nothing in it."""

from collections.abc import Iterator

from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from pixelproof.apps.operations import probes, upgrading
from pixelproof.apps.operations.doctor.findings import Finding
from pixelproof.infrastructure.passwords import OPEN_POSTGRESQL, database_is_open

# By a part of the driver's message.
_REMEDIES = {
    "password": "Put the right user and password in DATABASE_URL: postgres://USER:PASSWORD@HOST/NAME.",
    "does not exist": "Make it with createdb or createuser, or correct its name in DATABASE_URL.",
    "pg_hba.conf": "Admit this machine in the server's pg_hba.conf, with the method scram-sha-256.",
    "too many clients": "Raise max_connections in postgresql.conf, or run fewer processes.",
    "connection slots": "Raise max_connections in postgresql.conf, or run fewer processes.",
    "not a database": "Move the file away, and bring back a backup with `pixelproof restore FILE`.",
    "unable to open": "Make its folder, and let this user write to it.",
    "": "Start the server, or correct the host and port in DATABASE_URL.",
}


def reachable() -> Iterator[Finding]:
    try:
        probes.database()
    except Error as error:
        remedy = next(remedy for sign, remedy in _REMEDIES.items() if sign in str(error))
        yield Finding("database", "fail", f"It cannot be opened: {error}", remedy)
        return
    if problem := upgrading.too_old():
        yield Finding("database", "fail", problem, upgrading.SQLITE_REMEDY)
        return
    given = connection.settings_dict
    place = f" on {given['HOST']}" if given["HOST"] else ""
    yield Finding("database", "pass", f"{connection.display_name}: {given['NAME']}{place}.")


def postgresql() -> Iterator[Finding]:
    if connection.vendor != "postgresql":
        return
    if database_is_open():
        detail = (
            "PostgreSQL asks for no password, so whoever reaches its port can read every answer and link."
        )
        yield Finding("database password", "fail", detail, OPEN_POSTGRESQL.remedy)
    else:
        yield Finding("database password", "pass", "Nobody gets in over the network without one.")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(numbackends), current_setting('max_connections')::int, current_setting('fsync'), "
            "current_setting('server_encoding') FROM pg_stat_database"
        )
        used, most, fsync, encoding = cursor.fetchone()
    if used > 0.8 * most:
        detail = f"{used} of {most} connections are in use."
        yield Finding("database connections", "warn", detail, _REMEDIES["too many clients"])
    if fsync == "off":
        detail = "fsync is off, so a power cut can lose reviews that were acknowledged."
        yield Finding("database durability", "warn", detail, "Set fsync = on in postgresql.conf.")
    if encoding != "UTF8":
        remedy = "Restore a backup into a database that was made with createdb --encoding UTF8."
        yield Finding("database encoding", "fail", f"{encoding} cannot hold every text.", remedy)


def schema() -> Iterator[Finding]:
    executor = MigrationExecutor(connection)
    applied, known = executor.loader.applied_migrations, executor.loader.disk_migrations
    if newer := sorted(set(applied) - set(known)):
        detail = f"A newer PixelProof has migrated it: this one lacks {'.'.join(newer[0])}."
        yield Finding("schema", "fail", detail, "Install the same version on every machine.")
    elif not applied:
        yield Finding("schema", "warn", "The database is empty.", "`pixelproof serve` sets it up.")
    elif pending := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        remedy = "Stop the older processes and start `pixelproof serve`, which applies them."
        yield Finding("schema", "warn", f"Migrations that wait: {len(pending)}.", remedy)
    else:
        yield Finding("schema", "pass", "Up to date.")
