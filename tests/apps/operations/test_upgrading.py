"""Upgrades and start-up, in real processes."""

import os
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from pixelproof.infrastructure.scratch import scratch_folder
from tests.stored import kept
from tests.support.servers import run
from tests.support.services import postgres

RELEASE = kept.RELEASES[1]  # 0.2.0
# Dies where 0.2.0 was left broken: the last migration's changes are made, and it is about to be recorded.
KILLED = """
import os
from pixelproof.cli.database import open_database, start_django
start_django()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor as Executor
executor = Executor(connection)
last = executor.migration_plan(executor.loader.graph.leaf_nodes())[-1][0]
record = Executor.record_migration
Executor.record_migration = lambda self, migration: os._exit(9) if migration == last else record(self, migration)
open_database()
"""


def environment(home, **more):
    return {"PATH": os.environ["PATH"], "PIXELPROOF_HOME": str(home), **more}


def python(env, *words):
    return subprocess.run([sys.executable, *words], env=env, capture_output=True, text=True)


def test_an_upgrade_that_is_killed_changes_nothing_and_one_left_broken_is_told_how_to_recover(tmp_path):
    env = environment(home := kept.unpack(RELEASE, tmp_path / "home"))
    before = kept.tables(home)
    assert python(env, "-c", KILLED).returncode == 9
    assert kept.tables(home) == before

    with closing(sqlite3.connect(home / "pixelproof.sqlite3")) as database, database:
        database.execute("DELETE FROM django_migrations WHERE name = '0002_rankings'")
    refused = python(env, "-m", "pixelproof", "study", "status", "study")
    assert refused.returncode == 2 and "applied but not recorded" in refused.stderr
    subprocess.run(shlex.split(refused.stderr.splitlines()[-1]), env=env, check=True)
    assert run(env, "study", "status", "study")["status"] == "open"

    # Up to date, it starts without the heavy libraries.
    loaded = python(env, "-X", "importtime", "-m", "pixelproof", "study", "status", "study").stderr
    names = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert "django.db" in names and not names & {"numpy", "scipy", "celery", "pyarrow", "sympy", "openai"}

    # A command that exits quickly still leaves all its work in the database's one file.
    assert run(env, "predictions", "rescore")["responses"]
    assert [each.name for each in home.glob("pixelproof.sqlite3*")] == ["pixelproof.sqlite3"]


@pytest.mark.slow
def test_on_postgresql_a_killed_upgrade_changes_nothing_and_a_restore_can_follow(tmp_path):
    with postgres() as database:
        env = environment(tmp_path / "home", DATABASE_URL=database.url)
        assert python(env, "-c", KILLED).returncode == 9
        assert "The database is empty" in python(env, "-m", "pixelproof", "doctor").stdout

        run(env, "restore", RELEASE / "backup.tar.zst")
        assert run(env, "errata", "export", "imported", "--out", tmp_path / "errata")["errata"] == 1


def test_an_old_sqlite_is_refused_at_the_start_with_the_remedy(command, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("It concerns SQLite.")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    refused = command("study", "status", "any")
    assert refused.code == 2 and "needs 3.35" in refused.err and "DATABASE_URL" in refused.err
    (found,) = [each for each in command("doctor").json["checks"] if each["name"] == "database"]
    assert found["status"] == "fail"


def test_a_full_disk_is_one_line_and_no_traceback(command, monkeypatch):
    def fill(*given, **named):
        (full := sqlite3.OperationalError("database or disk is full")).sqlite_errorcode = sqlite3.SQLITE_FULL
        raise OperationalError from full

    monkeypatch.setattr("pixelproof.apps.jobs.usage.using", fill)
    done = command("study", "create", "s", "--dataset", "d", "--reviewers", "A,B")
    assert (done.code, done.err) == (2, "Error: The disk is full. What was saved before is safe.\n")


def test_what_a_killed_process_left_is_removed_and_what_a_living_one_holds_is_not(tmp_path):
    (left := tmp_path / ".pixelproof-dead.part").mkdir()
    (left / "backup").write_bytes(b"half")
    (tmp_path / "theirs.part").touch()
    with scratch_folder(tmp_path) as living, scratch_folder(tmp_path):
        assert living.is_dir() and not left.exists()
    assert [path.name for path in tmp_path.iterdir()] == ["theirs.part"]
