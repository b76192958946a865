import io
from zipfile import ZipFile

from review.services.log import LOOK
from tests.support.releasing import files
from tests.support.reviewing import open_study


def post(client, path, **body):
    return client.post(f"/api/v1/{path}/", body, content_type="application/json")


def test_the_api_freezes_what_the_command_does_and_logs_each_look(mazes, organiser, run_jobs, release):
    study = open_study(dataset=mazes)
    assert post(organiser, "releases", dataset="d", version="one two").status_code == 400
    assert post(organiser, "releases", dataset="d", version="1").status_code == 202
    run_jobs()
    (listed,) = organiser.get("/api/v1/releases/").json()["results"]
    reply = organiser.get(listed["download_url"], headers={"Accept": "application/zip"})
    archive = ZipFile(io.BytesIO(reply.getvalue()))
    assert study.log.filter(action=LOOK, actor="admin").count() == 2
    assert {name: archive.read(name) for name in archive.namelist()} == files(release(version="1"))
