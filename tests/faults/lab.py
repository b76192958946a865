"""A web server and a worker as real processes, and the organiser's side of them, all over HTTP."""

import base64
import csv
import io
import json
import subprocess
import uuid
from contextlib import contextmanager, suppress

import httpx2
import psutil

from tests.support.factories import png
from tests.support.servers import PIXELPROOF, eventually
from tests.support.services import free_port

LEASE_SECONDS = 3


class Service:
    def __init__(self, command, env, log):
        self.command, self.env, self.log, self.process = command, env, log, None

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=subprocess.PIPE, stderr=log)
        with self.process.stdout as out:
            assert out.readline(), self.log.read_text()

    def family(self):
        head = psutil.Process(self.process.pid)
        return [head, *head.children(recursive=True)]

    def kill(self):
        """SIGKILL for the supervisor and all below it."""
        if self.process:
            family = self.family()
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            self.process.wait()
            self.process = None
            eventually(lambda: not any(map(_alive, family)))


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


class Lab:
    def __init__(self, folder, env, prefix):
        self.url, self.log = f"http://127.0.0.1:{(port := free_port())}", folder / "log"
        command, env = [*prefix, *PIXELPROOF], env | {"PIXELPROOF_LEASE_SECONDS": str(LEASE_SECONDS)}
        login = json.loads(subprocess.check_output([*command, "organiser", "organiser", "--json"], env=env))
        self.web = Service([*command, "serve", "--no-worker", f"--port={port}", "--json"], env, self.log)
        self.worker = Service([*command, "worker", "--json"], env, self.log)
        self.organiser = self.client(login["token"])

    def client(self, token):
        headers = {"Authorization": f"Token {token}", "Connection": "close"}
        return httpx2.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=30, trust_env=False)

    def post(self, path, **request):
        reply = self.organiser.post(path, **request)
        assert reply.is_success, reply.text
        return reply.json()

    def finished(self, job):
        def ended():
            now = self.organiser.get(f"jobs/{job['id']}/").json()
            return now.get("status") in ("done", "failed") and now

        last = eventually(ended, 60)
        assert last["status"] == "done", (last, self.log.read_text())

    def queue_import(self, size):
        rows = [
            {
                "id": number,
                "question": "Is it round?",
                "answer": "yes",
                "image": base64.b64encode(png()).decode(),
            }
            for number in range(size)
        ]
        name, file = uuid.uuid4().hex, ("rows.jsonl", "\n".join(map(json.dumps, rows)).encode())
        return name, self.post("imports/", data={"name": name}, files={"file": file})

    def dataset(self, size):
        name, job = self.queue_import(size)
        self.finished(job)
        return name

    def sheet(self, study, name):
        reply = self.organiser.get(f"studies/{study['slug']}/csv/{name}/")
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


@contextmanager
def running_lab(folder, env, prefix=()):
    lab = Lab(folder, env, prefix)
    try:
        lab.worker.start()
        lab.web.start()
        yield lab
    finally:
        lab.web.kill()
        lab.worker.kill()
        lab.organiser.close()
