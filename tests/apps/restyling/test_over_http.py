from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.jobs.models import Job
from tests.support.factories import png
from tests.support.importing import zipped
from tests.support.releasing import edited


def post(client, path, **body):
    return client.post(f"/api/v1/{path}/", body, content_type="application/json")


def test_the_api_counts_and_queues_a_restyling(mazes, organiser, run_jobs, model_server):
    model_server.script = lambda seen: edited()
    order = {"dataset": "d", "model": "painter", "base_url": model_server.url, "prompts": {"maze": "Hedges."}}
    assert post(organiser, "restylings", **order, dry_run=True).json()["calls"] == 3
    assert post(organiser, "restylings", **order, tasks=["mace"]).status_code == 400
    assert post(organiser, "restylings", **order).status_code == 202
    run_jobs()
    assert Job.objects.get().result["added"] == 3 and b"Hedges." in model_server.seen[0].raw


def test_restyled_images_come_as_a_zip_by_api_and_by_page(mazes, organiser, run_jobs, tmp_path):
    draft = mazes.instances.earliest("pk")
    for path in ("/api/v1/restylings/upload/", f"/datasets/{mazes.pk}/restyle/upload/"):
        (tmp_path / f"{draft.key}.png").write_bytes(png())
        organiser.post(
            path, {"dataset": "d", "file": SimpleUploadedFile("new.zip", zipped(tmp_path, "new/"))}
        )
    run_jobs()
    assert draft.restyled.count() == 2
    assert organiser.get(draft.get_absolute_url()).content.count(b"In d-restyled") == 2
