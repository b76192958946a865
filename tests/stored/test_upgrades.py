"""The data of every release, opened by today's code. A migration that moves data must say so here."""

import os
from hashlib import sha256
from importlib.metadata import version

import pytest

from tests.stored import kept
from tests.stored.fill import AWKWARD
from tests.support.servers import run
from tests.support.services import postgres

each_release = pytest.mark.parametrize("release", kept.RELEASES, ids=lambda path: path.name)


def environment(home):
    return {"PATH": os.environ["PATH"], "PIXELPROOF_HOME": str(home)}


def assert_studies_and_release_are_intact(env, release, out):
    run(env, "study", "export", "study", "--activity", "--out", out / "csv")
    assert kept.lost(kept.sheets(release / "csv"), kept.sheets(out / "csv")) == []
    whole, report = kept.sheets(release / "csv")["agreement.csv"][-1], run(env, "study", "report", "study")
    for name in ("instances", "flagged_by_one", "flagged_by_both"):
        assert report[name] == int(whole[name])
    assert report["validity"]["cohen_kappa"]["value"] == pytest.approx(float(whole["cohen_kappa"]), abs=1e-6)

    run(env, "release", "imported", "--version", "1.0.0", "--stored", "--out", out / "release")
    files = kept.files(out / "release")
    sums = files.pop("SHA256SUMS")
    [frozen] = kept.tables(kept.unpack(release, out / "frozen"))["releases_release"]
    assert sha256(sums).hexdigest() == frozen["sha256"]
    assert set(sums.decode().splitlines()) == {
        f"{sha256(data).hexdigest()}  {name}" for name, data in files.items()
    }


def test_the_data_of_this_version_is_kept():
    assert version("pixelproof") in [release.name for release in kept.RELEASES], "See tests/stored/make.py."


@each_release
def test_a_data_folder_migrates_whole(release, tmp_path):
    home = kept.unpack(release, tmp_path / "home")
    before, files = kept.tables(home), kept.files(home / "files")
    assert [
        name for name, rows in before.items() if not rows and not name.startswith(kept.NOT_IN_A_BACKUP)
    ] == []

    assert_studies_and_release_are_intact(environment(home), release, tmp_path)

    after = kept.tables(home)
    assert kept.lost(before, after) == []
    # Up to 0.2.0, rulings lay only in the log, and instances had no hash.
    assert [(row["kind"], row["answer"], row["note"]) for row in after["review_ruling"]][:2] == [
        ("corrected", "no", AWKWARD),
        ("valid", "", AWKWARD),
    ]
    assert all(row["content_hash"] for row in after["catalog_instance"])
    assert files.items() <= kept.files(home / "files").items()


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
    run(environment(home), "study", "status", "study")
    assert kept.tables(home)["django_migrations"] == restored["django_migrations"]  # none was left to apply


@pytest.mark.slow
@each_release
def test_a_backup_opens_on_postgresql(release, tmp_path):
    with postgres() as database:
        env = environment(tmp_path / "home") | {"DATABASE_URL": database.url}
        run(env, "restore", release / "backup.tar.zst")
        assert_studies_and_release_are_intact(env, release, tmp_path)
