"""The data of every release, opened by today's code. A migration that moves data must say so here."""

import os
from importlib.metadata import version

import pytest

from tests.stored import kept
from tests.stored.fill import AWKWARD
from tests.support.servers import run

each_release = pytest.mark.parametrize("release", kept.RELEASES, ids=lambda path: path.name)


def environment(home):
    return {"PATH": os.environ["PATH"], "PIXELPROOF_HOME": str(home)}


def test_the_data_of_this_version_is_kept():
    assert version("pixelproof") in [release.name for release in kept.RELEASES], "See tests/stored/make.py."


@each_release
def test_a_data_folder_migrates_whole(release, tmp_path):
    home = kept.unpack(release, tmp_path / "home")
    before, files = kept.tables(home), kept.files(home / "files")
    assert [
        name for name, rows in before.items() if not rows and not name.startswith(kept.NOT_IN_A_BACKUP)
    ] == []

    run(environment(home), "study", "export", "study", "--activity", "--out", tmp_path / "csv")

    after = kept.tables(home)
    assert kept.lost(before, after) == []
    # Up to 0.2.0, rulings lay only in the log, and instances had no hash.
    assert [(row["kind"], row["answer"], row["note"]) for row in after["review_ruling"]][:2] == [
        ("corrected", "no", AWKWARD),
        ("valid", "", AWKWARD),
    ]
    assert all(row["content_hash"] for row in after["catalog_instance"])
    assert files.items() <= kept.files(home / "files").items()
    assert kept.lost(kept.sheets(release / "csv"), kept.sheets(tmp_path / "csv")) == []


@each_release
def test_a_backup_restores_whole_and_is_migrated(release, tmp_path):
    old, home = kept.unpack(release, tmp_path / "old"), tmp_path / "home"

    run(environment(home), "restore", release / "backup.tar.zst")

    before = {
        name: rows for name, rows in kept.tables(old).items() if not name.startswith(kept.NOT_IN_A_BACKUP)
    }
    restored = kept.tables(home)
    assert kept.lost(before, restored) == []
    assert kept.files(home / "files").items() >= {
        (name, data)
        for name, data in kept.files(old / "files").items()
        if name.startswith(("images", "releases"))
    }
    run(environment(home), "study", "export", "study", "--activity", "--out", tmp_path / "csv")
    assert kept.tables(home)["django_migrations"] == restored["django_migrations"]  # none was left to apply
    assert kept.lost(kept.sheets(release / "csv"), kept.sheets(tmp_path / "csv")) == []
