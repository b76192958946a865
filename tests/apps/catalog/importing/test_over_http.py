import errno
import io
import os
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.catalog.services.importing.uploaded import upload_of
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.errors import InputError
from tests.support.factories import make_dataset, png
from tests.support.importing import make_benchmark, stored, zipped


@pytest.fixture
def finish(organiser, run_jobs):
    def finish(reply):
        assert reply.status_code == 202
        run_jobs()
        return organiser.get(f"/api/v1/jobs/{reply.json()['id']}/").json()

    return finish


def test_a_zip_is_imported_with_its_mapping_and_then_removed(organiser, finish, tmp_path):
    make_benchmark(tmp_path, [{"says": "7"}])
    fields = {"name": "d", "map": ["answer=says"], "not_for_training": True}
    file = SimpleUploadedFile("b.zip", zipped(tmp_path))
    job = finish(organiser.post("/api/v1/imports/", fields | {"file": file}))
    assert (job["status"], job["result"]["imported"]) == ("done", 1)
    assert stored("answer", "dataset__not_for_training") == [("7", True)]
    assert not uploads.exists(upload_of(Job.objects.get()))


def test_an_upload_outlasts_a_disk_that_was_full(organiser, finish, tmp_path, monkeypatch):
    def full_once(*arguments):
        patch.undo()
        raise InputError("It cannot be unpacked.") from OSError(errno.ENOSPC, "No space left on device")

    make_benchmark(tmp_path, [{}])
    file = SimpleUploadedFile("b.zip", zipped(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr("pixelproof.apps.catalog.handlers.import_dataset", full_once)
        job = finish(organiser.post("/api/v1/imports/", {"name": "d", "file": file}))
    assert (job["status"], Job.objects.get().attempt) == ("done", 2)


def test_an_upload_reaches_no_file_of_the_server(organiser, finish, tmp_path):
    (tmp_path / "private.png").write_bytes(png())
    other = uploads.receive(file=SimpleUploadedFile("other.png", png()))
    paths = [tmp_path / "private.png", tmp_path / "absent.png", f"../{other}/other.png"]
    table = make_benchmark(tmp_path / "in", [{"image": str(path)} for path in paths])
    job = finish(organiser.post("/api/v1/imports/", {"name": "d", "file": table.open("rb")}))
    assert job["status"] == "failed"
    assert ["leads out" in problem["message"] for problem in job["result"]["problems"]] == [True] * 3
    assert organiser.post("/api/v1/imports/", {"name": "d", "file": str(table)}).status_code == 400


def test_an_upload_finds_no_image_in_another_upload(organiser, finish, tmp_path):
    other = uploads.receive(file=SimpleUploadedFile("other.png", png()))
    table = make_benchmark(tmp_path, [{"image": "other.png"}])
    fields = {"name": "d", "file": table.open("rb"), "image_root": f"../{other}", "faulty": "keep"}
    assert finish(organiser.post("/api/v1/imports/", fields))["result"]["defective"] == 1
    assert stored("image") == [None]


def test_the_form_adds_to_a_dataset_only_when_it_is_told_to(organiser, run_jobs, tmp_path):
    make_dataset("d", size=1)
    make_benchmark(tmp_path, [{"options": ["x", "y"], "answer": "B"}])
    page = f"/datasets/import/{uploads.receive(file=SimpleUploadedFile('d.zip', zipped(tmp_path)))}/"
    refused = organiser.post(page, {"name": "d", "licence": "MIT", "action": "import"}).text
    assert "already, with 1 instance" in refused and "read as the options&#x27; letters" in refused
    assert not Job.objects.exists()
    organiser.post(page, {"name": "d", "action": "import", "add": "d"})
    run_jobs()
    assert stored("answer") == ["yes", "y"]


def test_an_export_downloads_as_the_same_zip_each_time(organiser, finish):
    make_dataset("d", size=2)

    def download():
        job = finish(organiser.post("/api/v1/exports/", {"dataset": "d", "format": "jsonl"}))
        reply = organiser.get(job["result"]["download_url"], headers={"Accept": "application/zip"})
        assert reply["Content-Disposition"] == 'attachment; filename="d-jsonl-final.zip"'
        return reply.getvalue()

    first = download()
    assert len(zipfile.ZipFile(io.BytesIO(first)).read("manifest.jsonl").splitlines()) == 2
    assert download() == first


def test_a_refusal_comes_before_any_job(organiser):
    dataset = make_dataset("d")
    dataset.not_for_training = True
    dataset.save()
    assert organiser.post("/api/v1/exports/", {"dataset": "d", "format": "sft"}).status_code == 400
    page = organiser.post(f"/datasets/{dataset.pk}/export/", {"format": "sft"}, follow=True)
    assert "is marked as not for training" in page.text
    upload = {"name": "d", "map": "colour=x", "file": SimpleUploadedFile("t.csv", b"x")}
    assert organiser.post("/api/v1/imports/", upload).status_code == 400
    assert not Job.objects.exists()


def test_only_organisers_may_import_export_or_download(client, db):
    token = uploads.receive(file=SimpleUploadedFile("t.csv", b"x"))
    assert client.post("/api/v1/imports/").status_code == 401
    assert client.post("/api/v1/exports/").status_code == 401
    assert client.get(f"/api/v1/exports/{token}/").status_code == 401
    for page in ("import/", f"import/{token}/", f"import/{token}/report/", "1/export/"):
        assert client.post(f"/datasets/{page}").url.startswith("/admin/login/")


def test_an_old_upload_is_removed_and_its_page_says_so(organiser):
    token = uploads.receive(file=SimpleUploadedFile("t.csv", b"x"))
    with uploads.local_copy(token) as path:
        os.utime(path, (0, 0))
    uploads.new_token()
    assert "The file is gone" in organiser.get(f"/datasets/import/{token}/", follow=True).text


def test_an_import_that_was_queued_before_recipes_still_runs(db, run_jobs, tmp_path):
    make_benchmark(tmp_path, [{"options": ["x", "y"], "says": "B"}, {"says": ""}])
    token = uploads.receive(file=SimpleUploadedFile("b.zip", zipped(tmp_path)))
    terms = {"licence": "MIT", "credit": "", "not_for_training": False}
    params = {"token": token, "name": "d", "mapping": {"answer_letter": "says"}, "terms": terms}
    params |= {"reading": {"faulty": "skip", "image_folder": ""}, "dry_run": False, "may_retry": True}
    Job.objects.create(kind="import", label="Import", params=params)
    run_jobs()
    assert stored("answer", "dataset__licence") == [("y", "MIT")]


def test_a_doubt_that_only_the_import_meets_is_settled_from_its_report(organiser, run_jobs, tmp_path):
    make_benchmark(tmp_path, [{"options": ["x", "y"], "says": 1}])
    page = f"/datasets/import/{uploads.receive(file=SimpleUploadedFile('d.zip', zipped(tmp_path)))}/"
    organiser.post(page, {"name": "d", "map_answer": "says", "action": "import"})
    run_jobs()
    assert 'value="fields.answer_number=says"' in organiser.get(f"{page}report/").text
    shown = organiser.get(page, {"choice": "fields.answer_number=says"}).context["preview"]
    assert [reading.record.answer for reading, _ in shown.rows] == ["x"]
