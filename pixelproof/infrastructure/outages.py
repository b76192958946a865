"""Tells a fault of the surroundings, which passes, from a fault in our code or in the input."""

import errno
import sqlite3

import psycopg2

DISK_FULL = "The disk is full."
DATABASE_AWAY = "The database does not answer."
DATABASE_BUSY = "The database is busy."
SERVICE_AWAY = "The image store or another service does not answer."

_SQLITE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: "The database cannot be written. The disk may be full.",
    sqlite3.SQLITE_CANTOPEN: DATABASE_AWAY,
    sqlite3.SQLITE_BUSY: DATABASE_BUSY,
}
# By the start of the SQLSTATE: no room, no connection, shutting down, out of resources, and deadlock.
_POSTGRES = {
    "53100": DISK_FULL,
    "08": DATABASE_AWAY,
    "57P": DATABASE_AWAY,
    "53": DATABASE_BUSY,
    "40": DATABASE_BUSY,
}
_CONNECTION_LOST = (psycopg2.OperationalError, psycopg2.InterfaceError, psycopg2.DatabaseError)


def outage(error: BaseException | None) -> str:
    """A sentence for users if trying again later may succeed, or else nothing.

    It looks behind the error too, since cleaning up after an outage tends to fail in some other way.
    """
    while error:
        if cause := _cause(error):
            return cause
        error = error.__cause__ or error.__context__
    return ""


def _cause(error: BaseException) -> str:
    if isinstance(error, sqlite3.Error):
        return _SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
    if isinstance(error, psycopg2.Error):
        if not error.pgcode:  # the server said nothing
            return DATABASE_AWAY if type(error) in _CONNECTION_LOST else ""
        return next((cause for start, cause in _POSTGRES.items() if error.pgcode.startswith(start)), "")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    return SERVICE_AWAY if type(error) is ConnectionError else ""
