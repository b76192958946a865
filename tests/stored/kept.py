"""What tests/stored keeps of each release, and ways to compare an installation with it."""

import csv
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/folder.tar.xz"))
# A backup leaves these out, and a restore records the migrations anew.
NOT_IN_A_BACKUP = ("django_session", "django_migrations", "axes_", "console_")


def unpack(release, home):
    with tarfile.open(release / "folder.tar.xz") as folder:
        folder.extractall(home, filter="data")
    return home


def tables(home):
    """Each table's rows, straight from SQLite."""
    with closing(sqlite3.connect(home / "pixelproof.sqlite3")) as database:
        database.row_factory = lambda cursor, row: dict(
            zip((c[0] for c in cursor.description), row, strict=True)
        )
        names = database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        return {
            each["name"]: database.execute(f"SELECT * FROM {each['name']}").fetchall() for each in list(names)
        }


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


# Up to 0.3.0, these took chance from the answers that were given, and not from each question's options.
_RECOMPUTED = ("answer_gwet_ac1", "answer_pabak")


def sheets(folder):
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return [
            {name: cell for name, cell in row.items() if not name.startswith(_RECOMPUTED)} for row in rows
        ]

    return {path.name: read(path) for path in folder.glob("*.csv")}


def lost(before, after):
    """The rows of `before` that `after` does not hold whole. It may hold more tables, columns and rows."""
    return [
        (name, row)
        for name, rows in before.items()
        for row in rows
        if not any(row.items() <= other.items() for other in after.get(name, []))
    ]
