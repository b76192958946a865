import hashlib
import io
import json
import zipfile

import pytest

from tests.deployment.lab import laboratory
from tests.support.factories import png
from tests.support.outside import BUCKET, s3_server
from tests.support.servers import eventually, run

pytestmark = pytest.mark.slow


def test_two_workers_share_a_folder_with_the_web_server_behind_the_proxy(tmp_path):
    with laboratory(tmp_path, store={"PIXELPROOF_STORE": str(tmp_path / "store")}, workers=2) as lab:
        client = lab.client
        instances = generate(client)
        found = run(lab.env, "doctor")["checks"]
        assert [each["name"] for each in found].count("workers") == 2
        assert [each["name"] for each in found if each["status"] != "pass"] == ["database durability"]

        lab.workers[0].terminate()
        eventually(lambda: client.get("/healthz/jobs").json()["workers"] == 1, seconds=20)
        pass_files_both_ways(client, instances)
        reviewer = review(client)
        log_in(client, lab.login)

        lab.broker.stop()
        assert client.get("/healthz").status_code == 200
        assert client.get("/healthz/jobs").json()["status"] == "the broker does not answer"

        (tmp_path / "store" / "images").rename(tmp_path / "store" / "lost")
        own = {"Authorization": f"Token {reviewer['token']}"}
        key = client.post("/api/v1/studies/s/next/", headers=own).json()["assignment"]
        assert client.get(f"{reviewer['invite_url']}{key}/image/").status_code == 404
        (tmp_path / "store" / "images").touch()  # a fault of the server, which is logged with its path
        assert client.get(f"{reviewer['invite_url']}{key}/image/").status_code >= 500
    assert not stored_outside_the_store(tmp_path)

    logs = {path.name: path.read_text() for path in [*tmp_path.glob("*.log"), tmp_path / "proxy" / "log"]}
    lines = {name: [json.loads(line) for line in text.splitlines()] for name, text in logs.items()}
    assert f"/r/[hidden]/{key}/image/" in [line.get("path") for line in lines["web.log"]]
    assert "/r/[hidden]/" in [line.get("request", {}).get("uri") for line in lines["log"]]
    secrets = [lab.values[name] for name in lab.values if name != "PIXELPROOF_DOMAIN"]
    for secret in (reviewer["token"], lab.login["token"], lab.login["password"], *secrets):
        assert [name for name, text in logs.items() if secret in text] == []


def test_a_worker_shares_a_bucket_with_the_web_server(tmp_path):
    with (
        s3_server(tmp_path / "s3") as aws,
        laboratory(tmp_path, store=aws | {"PIXELPROOF_STORE": f"s3://{BUCKET}/lab"}, workers=1) as lab,
    ):
        pass_files_both_ways(lab.client, generate(lab.client))
        review(lab.client)
    assert not stored_outside_the_store(tmp_path)


def job(client, path, **request):
    reply = client.post(f"/api/v1/{path}/", **request)
    assert reply.status_code == 202, reply.text

    def finished():
        found = client.get(f"/api/v1/jobs/{reply.json()['id']}/").json()
        return found["status"] not in ("queued", "running") and found

    done = eventually(finished)
    assert done["status"] == "done", done
    return done["result"]


def generate(client):
    job(client, "datasets", json={"name": "d", "worlds": ["circles_touch"], "per_world": 2, "seed": 1})
    return client.get("/api/v1/instances/").json()["results"]


def pass_files_both_ways(client, instances):
    first = instances[0]
    job(client, f"instances/{first['id']}/mask")
    assert client.get(f"/api/v1/instances/{first['id']}/mask/").status_code == 200

    exported = client.get(job(client, "exports", json={"dataset": "d", "format": "jsonl"})["download_url"])
    assert exported.headers["Content-Disposition"] == 'attachment; filename="d-jsonl-final.zip"'
    upload = {"file": ("d.zip", exported.content)}
    assert job(client, "imports", data={"name": "copy"}, files=upload)["imported"] == len(instances)

    answers = {"file": ("run.csv", f"id,answer\n{first['key']},{first['answer']}\n".encode())}
    job(client, "evaluations/import", data={"dataset": "d", "name": "model"}, files=answers)

    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(f"{first['key']}.png", restyled := png())
    upload = {"file": ("new.zip", packed.getvalue())}
    assert job(client, "restylings/upload", data={"dataset": "d"}, files=upload)["added"] == 1
    assert client.get(f"/api/v1/images/{hashlib.sha256(restyled).hexdigest()}/").status_code == 200

    release = job(client, "releases", json={"dataset": "d", "version": "1.0"})
    frozen = zipfile.ZipFile(io.BytesIO(client.get(release["download_url"]).content))
    assert release["sha256"] in [hashlib.sha256(frozen.read(name)).hexdigest() for name in frozen.namelist()]


def review(client):
    study = client.post("/api/v1/studies/", json={"slug": "s", "dataset": "d", "reviewers": ["A", "B"]})
    reviewer = study.json()["reviewers"][0]
    own = {"Authorization": f"Token {reviewer['token']}"}
    assert client.get(reviewer["invite_url"]).status_code == 200
    step = client.post("/api/v1/studies/s/next/", headers=own).json()
    assert client.get(step["image_url"], headers=own).content.startswith(b"\x89PNG")
    for name, body in (("answer", {"answer": None}), ("verdict", {"flags": ["image"]})):
        reply = client.post(f"/api/v1/assignments/{step['assignment']}/{name}/", json=body, headers=own)
        assert reply.status_code == 200, reply.text
    return reviewer


def log_in(client, login):
    page = client.get("/admin/login/")
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert "Secure" in page.headers["Set-Cookie"]

    def attempt(name, password, claimed_address):
        form = {
            "username": name,
            "password": password,
            "csrfmiddlewaretoken": client.cookies["pixelproof_csrf"],
        }
        # A new connection each time, so that the attempts spread over the processes.
        headers = {"Origin": str(client.base_url), "X-Forwarded-For": claimed_address, "Connection": "close"}
        return client.post("/admin/login/?next=/admin/", data=form, headers=headers).status_code

    # The password in the name's field is a common slip, and must not reach the log.
    assert [attempt(login["password"], "x", f"192.0.2.{n}") for n in range(5)] == [200] * 4 + [429]
    assert attempt("olga", login["password"], "192.0.2.1") == 302
    assert client.get("/admin/").status_code == 200


def stored_outside_the_store(folder):
    homes = [folder / "web", *folder.glob("worker-?")]
    return [
        path for home in homes for name in ("files", "transfers", "work") for path in home.glob(f"{name}/*")
    ]
