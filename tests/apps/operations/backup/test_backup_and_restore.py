import errno
import io
import json
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.operations import workers
from pixelproof.apps.operations.backup import archive, restoring, rows, saving, schema
from pixelproof.apps.operations.backup.archive import zstd
from pixelproof.infrastructure.storage import store
from review.models import Verdict
from tests.support.reviewing import cast, open_study

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(settings, tmp_path):
    own_store = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": own_store}
    made = open_study()
    cast(made)[0].review(note="Before the backup.", flags=["image"], pin={"x": 1 / 3, "y": 0})
    return made


@pytest.fixture
def backup(study, command, tmp_path):
    assert command("backup", tmp_path / "backup").code == 0
    return tmp_path / "backup"


def everything():
    tables = {table: list(rows.read(model)) for table, model in schema.models_at(schema.applied()).items()}
    return tables, {name: store.read(name) for name, _ in store.walk()}


def members(path):
    with zstd.open(path) as packed, tarfile.open(fileobj=packed) as tar:
        return {each.name: tar.extractfile(each).read() for each in tar}


def repack(path, changes):
    """A member that is changed to None is left out."""
    changed = members(path) | changes
    with archive.writing(path) as writer:
        for name, data in changed.items():
            if data is not None:
                writer.add(name, io.BytesIO(data), len(data))


def restate(path, **changes):
    repack(path, {"manifest.json": json.dumps(json.loads(members(path)["manifest.json"]) | changes).encode()})


def test_a_restore_brings_back_every_row_and_file_and_reviewing_goes_on(study, command, tmp_path):
    Job.objects.create(kind="export", label="unfinished", params={"big": 2**63, "none": None})
    before = everything()
    command("backup", tmp_path / "backup")
    reviewer = cast(study)[0]
    reviewer.review(note="After the backup.")
    missing, spoilt = [file_name(each.image_id) for each in Instance.objects.all()[:2]]
    store.delete(missing)
    store.save(spoilt, io.BytesIO(b"torn"))

    done = command("restore", tmp_path / "backup", "--replace")

    assert everything() == before
    assert [done.json[name] for name in ("studies", "verdicts", "files", "unfinished_jobs")] == [1, 1, 4, 1]
    assert len(reviewer.review_all()) == 3


def test_a_backup_holds_one_moment_and_keeps_no_reviewer_waiting(study, tmp_path):
    reviewer, before, given = cast(study)[1], everything()[0], []

    def review():
        given.append(reviewer.review())
        connection.close()

    def between_tables(done, total):
        if len(given) < 4:
            pool.submit(review).result(timeout=20)

    with ThreadPoolExecutor(1) as pool:
        saving.back_up(path=tmp_path / "backup", progress=between_tables)

    assert Verdict.objects.count() == 5
    saved = members(tmp_path / "backup")
    for table in ("review_assignment", "review_item", "review_reviewer", "review_verdict"):
        assert [json.loads(saved[f"tables/{table}/0.json"])] == before[table]


def test_a_table_is_read_in_parts_and_none_of_its_rows_is_missed(study, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "ROWS_PER_PART", 3)
    saving.back_up(path=tmp_path / "backup")
    assert len(json.loads(members(tmp_path / "backup")["tables/catalog_storedimage/1.json"])) == 1
    assert restoring.check(path=tmp_path / "backup").instances == 4


def test_a_backup_is_private_and_holds_no_session_or_passing_file(study, organiser, command, tmp_path):
    store.add("transfers/x/upload.zip", b"on its way")
    command("backup", tmp_path / "backup")
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600
    assert [name for name in members(tmp_path / "backup") if "session" in name or "transfers" in name] == []


def test_a_backup_replaces_a_file_only_when_told_to_and_when_it_is_complete(backup, command, monkeypatch):
    first = backup.read_bytes()
    assert "--overwrite" in command("backup", backup).err
    monkeypatch.setattr(archive.os, "fsync", no_room)
    assert "No space left" in command("backup", backup, "--overwrite").err
    assert [path.read_bytes() for path in backup.parent.glob("backup*")] == [first]


def test_a_backup_that_lacks_an_image_never_replaces_a_whole_one_unasked(backup, command):
    whole, lost = backup.read_bytes(), file_name(Instance.objects.first().image_id)
    store.delete(lost)
    refused = command("backup", backup, "--overwrite")
    assert refused.code == 2 and lost in refused.err and backup.read_bytes() == whole
    assert "lacks: 1" in command("backup", backup, "--overwrite", "--incomplete").json["warnings"][0]


def test_nothing_is_restored_under_a_running_worker(backup, command):
    workers.beat(name="busy:1", queues=["default"])
    assert "busy:1 is using this database" in command("restore", backup, "--replace").err


def test_there_is_no_backup_of_nothing(command, tmp_path):
    assert "nothing to back up" in command("backup", tmp_path / "backup").err
    assert list(tmp_path.iterdir()) == []


def test_a_restore_erases_nothing_unless_told_to(backup, command):
    User.objects.create_user("newcomer")
    refused = command("restore", backup)
    assert (refused.code, "--replace" in refused.err) == (2, True)
    assert command("restore", backup, "--replace", "--dry-run").json["verdicts"] == 1
    assert User.objects.filter(username="newcomer").exists()


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[int(at * (len(data) - 1))] ^= 1
    path.write_bytes(data)


HARM = {
    "empty": (lambda path: path.write_bytes(b""), "not a PixelProof backup"),
    "another file": (lambda path: path.write_bytes(b"id,answer\n"), "not a PixelProof backup"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-1]), "damaged"),
    "a bit in the middle": (lambda path: flip(path, 0.6), "damaged"),
    "the last bit": (lambda path: flip(path, 1), "damaged"),
    "a table short": (lambda path: repack(path, {"tables/review_verdict/0.json": None}), "damaged"),
    "a path that leaves": (lambda path: repack(path, {"files/../secret-key": b"x"}), "damaged"),
    "a later format": (lambda path: restate(path, format=2, version="9.0"), "newer PixelProof (9.0)"),
    "a later schema": (lambda path: restate(path, migrations=["review.0099_later"]), "newer PixelProof"),
}


def test_a_damaged_or_newer_backup_is_refused_and_nothing_changes(backup, command):
    whole, before = backup.read_bytes(), everything()
    for name, (harm, message) in HARM.items():
        backup.write_bytes(whole)
        harm(backup)
        refused = command("restore", backup, "--replace")
        assert (refused.code, message in refused.err) == (2, True), (name, refused.err)
    assert everything() == before


def no_room(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_restore_that_fails_at_the_very_end_changes_nothing(backup, command, monkeypatch):
    Dataset.objects.create(name="made since")
    missing, other = [file_name(each.image_id) for each in Instance.objects.all()[:2]]
    store.delete(missing)
    store.save(other, io.BytesIO(b"other content"))
    before = everything()
    monkeypatch.setattr("django.core.management.call_command", lambda *words, **options: no_room())
    assert "No space left" in command("restore", backup, "--replace").err
    assert everything() == before
