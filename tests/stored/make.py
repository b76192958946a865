"""Keeps a release's data for the tests of every later one: `python -m tests.stored.make VERSION`.

It writes tests/stored/VERSION/: the data folder, a backup of it, and the CSV files that the release gave.
Run it once, when the release's migrations are final, and never again for that version.
"""

import os
import random
import runpy
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import django
from django.core.management import call_command
from django.utils import timezone

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def make(version):
    out = HERE / version
    out.mkdir()
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "PIXELPROOF_HOME": home, "PYTHONHASHSEED": "0"}

        def python(*words):
            subprocess.run([sys.executable, "-P", *words], env=env | {"PYTHONPATH": str(ROOT)}, check=True)

        python(__file__, "--fill", out / "csv")
        with closing(sqlite3.connect(Path(home, "pixelproof.sqlite3"))) as database:
            database.executescript(
                "DELETE FROM django_session; VACUUM;"
            )  # they are signed with the real time
        with tarfile.open(out / "folder.tar.xz", "w:xz") as folder:
            for name in ("pixelproof.sqlite3", "files"):
                folder.add(Path(home, name), name, filter=_anonymous)
        python("-m", "pixelproof", "backup", out / "backup.tar.zst")


def _anonymous(member):
    member.mtime, member.uid, member.gid, member.uname, member.gname = 0, 0, 0, "", ""
    return member


def _fill_repeatably(csv_folder):
    """With a clock and a source of tokens that give the same on every run."""
    ticks = count()

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(microseconds=1_234_567 * next(ticks))

    timezone.datetime = Clock
    os.urandom = random._urandom = random.Random(0).randbytes
    random.seed(0)
    os.environ.update(DJANGO_SETTINGS_MODULE="pixelproof.settings", PIXELPROOF_ALLOWED_HOSTS="testserver")
    django.setup()
    call_command("migrate", verbosity=0)
    script = runpy.run_path(HERE / "fill.py")
    script["fill"]()
    script["run"]("study", "export", "study", "--activity", "--out", csv_folder)


if __name__ == "__main__":
    _fill_repeatably(sys.argv[2]) if sys.argv[1] == "--fill" else make(*sys.argv[1:])
