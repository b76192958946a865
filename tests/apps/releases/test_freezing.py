import hashlib
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.catalog.models import Dataset, Standing
from pixelproof.apps.jobs import queue, runner
from pixelproof.apps.releases.models import Release
from pixelproof.formats.release.edition import Freeze
from tests.support.factories import make_dataset, make_instance
from tests.support.importing import stored
from tests.support.releasing import files, lines, reasons, released
from tests.support.reviewing import cast, open_study


def test_the_same_input_gives_the_same_bytes(mazes, release):
    first = files(release(version="1"))
    default_storage.delete(Release.objects.get().file_name)  # or the second would only be a copy
    Release.objects.all().delete()
    assert files(release(version="1")) == first


def test_the_checksums_cover_every_other_file(mazes, release):
    found = files(release())
    sums = found.pop("SHA256SUMS")
    assert sums.decode().splitlines() == [
        f"{hashlib.sha256(found[n]).hexdigest()}  {n}" for n in sorted(found)
    ]
    assert Release.objects.get().sha256 == hashlib.sha256(sums).hexdigest()


def test_a_version_that_exists_is_never_changed(mazes, release, command, tmp_path):
    first = files(release(version="1"))
    assert command("release", "d", "--version", "1").json["new"] is False
    mazes.instances.filter(pk=mazes.instances.earliest("pk").pk).update(ruling="invalid")
    refused = command("release", "d", "--version", "1", "--out", tmp_path / "again")
    assert refused.code == 2 and "is frozen" in refused.err and "exclusions.jsonl" in refused.err
    assert not (tmp_path / "again").exists()
    assert files(release("d", "--stored", version="1")) == first
    assert len(released(release(version="2"))) == 2


@pytest.fixture
def judged(db):
    dataset = Dataset.objects.create(name="d", licence="CC BY 4.0", credit="A lab", not_for_training=True)
    make_instance(dataset, key="plain", options=[], answer="007", answer_kind="text")
    make_instance(dataset, key="invalid", ruling="invalid")
    make_instance(dataset, key="mended", ruling="corrected", corrected_answer="no")
    make_instance(dataset, key="stray", ruling="corrected", corrected_answer="maybe")
    for task, standing in {
        "suspect": {"audit": "suspect"},
        "rejected": {"ruling": "rejected"},
        "swapped": {"ruling": "corrected", "corrections": {"yes": "no", "no": "yes"}},
    }.items():
        make_instance(dataset, key=task, task=task)
        Standing.objects.create(dataset=dataset, task=task, **standing)
    return dataset


def test_every_exclusion_and_correction_is_listed_with_its_reason(judged, release):
    out = release()
    assert (released(out), released(out, "answer")) == (["plain", "mended", "swapped"], ["007", "no", "no"])
    assert reasons(out) == {
        "invalid": "ruled invalid",
        "stray": "its corrected answer is not among its options",
        "suspect": "its task is suspect",
        "rejected": "its task was rejected",
    }
    assert [
        (c["id"], c["recorded"], c["corrected"], c["reason"]) for c in lines(out / "corrections.jsonl")
    ] == [
        ("mended", "yes", "no", "a ruling on the instance"),
        ("swapped", "yes", "no", "a ruling on its whole task"),
    ]


def test_import_reads_a_release_back_with_its_terms_and_corrects_nothing_twice(judged, release, command):
    out = release()
    assert command("import", out, "--name", "back").json["problems"] == []
    assert stored("key", "answer", dataset="back") == [("plain", "007"), ("mended", "no"), ("swapped", "no")]
    assert stored("image", dataset="back") == released(out, "image_sha256")
    back = Dataset.objects.get(name="back")
    assert (back.licence, back.credit, back.not_for_training) == ("CC BY 4.0", "A lab", True)
    assert released(release("back"), "answer") == ["007", "no", "no"]


def test_a_world_that_an_open_study_has_shown_to_be_wrong_is_left_out(db, release):
    dataset = make_dataset("d", 10, task="wrong")
    for _ in range(4):
        make_instance(dataset, task="right", answer="no")
    for reviewer in cast(open_study(dataset=dataset)):
        reviewer.review_all(answer="no")
    out = release()
    assert released(out, "task") == ["right"] * 4 and set(reasons(out).values()) == {"its task is suspect"}


def test_nothing_is_frozen_where_everything_would_be_left_out(mazes, command):
    mazes.instances.update(ruling="invalid")
    refused = command("release", "d", "--version", "1")
    assert refused.code == 2 and "3 (ruled invalid)" in refused.err
    assert not Release.objects.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--version", "../1"), "A version is"),
        (("--version", "1", "--published", "yesterday"), "YYYY-MM-DD"),
        (("--version", "1", "--url", "example.org"), "https://"),
        (("--version", "1", "--stored"), "has no release"),
        (("--version", "1", "--stored", "--licence", "MIT"), "cannot be changed"),
    ],
)
def test_bad_input_is_named(mazes, command, options, cause):
    refused = command("release", "d", *options)
    assert refused.code == 2 and cause in refused.err


def test_a_folder_in_use_is_refused_before_a_version_is_spent(mazes, command, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert command("release", "d", "--version", "1", "--out", tmp_path).code == 2
    assert files(tmp_path) == {"mine.txt": b"mine"} and not Release.objects.exists()


def test_the_store_holds_each_image_of_a_release_once(db, release):
    make_dataset("d", 3, images=2)
    out = release()
    with default_storage.open(Release.objects.get().file_name) as file:
        assert not [name for name in ZipFile(file).namelist() if name.endswith(".png")]
    written = {
        f"{hashlib.sha256(data).hexdigest()}  {name}"
        for name, data in files(out).items()
        if name != "SHA256SUMS"
    }
    assert (
        written == set((out / "SHA256SUMS").read_text().splitlines()) and len(list(out.rglob("*.png"))) == 6
    )


@pytest.mark.parametrize("large", [(1,), (2,), (1, 2)])
def test_releases_are_compared_whichever_form_their_metadata_has(mazes, release, monkeypatch, large):
    for number in (1, 2):
        limit = 0 if number in large else 10**6
        monkeypatch.setattr("pixelproof.formats.writing.huggingface._GUESSED_FROM", limit)
        added = make_instance(mazes, images=2)
        out = release()
        assert (out / "imagefolder" / "metadata.parquet").exists() == (number in large)
    assert [(each["change"], each["id"]) for each in lines(out / "changes.jsonl")] == [("added", added.key)]


def test_a_queued_release_makes_no_query_per_row(db):
    def queries(name, size):
        make_dataset(name, size, images=2)
        job = queue.submit(Freeze.of({"dataset": name, "version": "1"}))
        with CaptureQueriesContext(connection) as made:
            runner.run(job_id=job.pk)
        assert Release.objects.get(dataset__name=name).instances == size
        return len(made)

    assert queries("large", 12) <= queries("small", 2) + 2
