"""Does one step of `benchmarks.jobs`, and ends its messages with the number of queries that it made.

A step is a command's words, or a request such as `GET /admin/`, which may be followed by a JSON body, or by a
form's fields as `name=VALUE` and `name=@FILE`. A job that it queues is run here, and what that makes is downloaded.
"""

import atexit
import runpy
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.db.backends.signals import connection_created

from pixelproof.cli.database import open_database, spare_the_collector

METHODS = ("GET", "POST", "DELETE")
START, SIMULATE = "start", "simulate-reviews"
_BOUNDARY = "the-next-field-of-the-form"


class QueryCount:
    def __init__(self) -> None:
        self.total = 0

    def __call__(self, execute: Callable[..., object], *query: object) -> object:
        self.total += 1
        return execute(*query)

    def watch(self, connection: Any, **_: object) -> None:
        if self not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, self)


def request(method: str, path: str, *given: str) -> None:
    open_database()
    from django.contrib.auth.models import User  # noqa: PLC0415 - needs Django started
    from django.test import Client  # noqa: PLC0415
    from rest_framework.authtoken.models import Token  # noqa: PLC0415

    token = Token.objects.get()
    client = Client(headers={"Host": "localhost", "Authorization": f"Token {token.key}"})
    client.force_login(User.objects.get())
    reply: Any
    if any("=@" in field for field in given):
        with TemporaryFile() as form:  # the client would build it in memory
            write_form(form, given)
            sent: dict[str, Any] = {"CONTENT_LENGTH": form.tell(), "wsgi.input": form}
            form.seek(0)
            reply = client.generic(
                method, path, CONTENT_TYPE=f"multipart/form-data; boundary={_BOUNDARY}", **sent
            )
    else:
        reply = client.generic(method, path, "".join(given), "application/json")
    if reply.status_code == 302:
        reply = client.get(reply.url)
    elif reply.status_code == 202 and (url := run_job(reply.json()["id"]).get("download_url")):
        reply = client.get(url)
    if reply.status_code not in (200, 201, 202, 204):
        sys.exit(f"{path} answered {reply.status_code}.")
    for _ in reply:  # a streamed reply does its work as it is read
        pass


def write_form(form: IO[bytes], fields: Sequence[str]) -> None:
    for name, _, value in (field.partition("=") for field in fields):
        form.write(f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"'.encode())
        if value.startswith("@"):
            form.write(f'; filename="{Path(value).name}"\r\n\r\n'.encode())
            with Path(value[1:]).open("rb") as file:
                shutil.copyfileobj(file, form)
        else:
            form.write(f"\r\n\r\n{value}".encode())
        form.write(b"\r\n")
    form.write(f"--{_BOUNDARY}--\r\n".encode())


def run_job(pk: int) -> dict[str, Any]:
    """As a worker does. Returns its result."""
    from pixelproof.apps.jobs import registry, runner  # noqa: PLC0415 - needs Django started
    from pixelproof.apps.jobs.models import Job  # noqa: PLC0415

    registry.load_handlers()
    runner.run(job_id=pk)
    if (job := Job.objects.get(pk=pk)).status != Job.Status.DONE:
        sys.exit(job.summary)
    return dict(job.result)


def simulate_reviews(slug: str) -> None:
    open_database()
    from benchmarks.simulated_study import fill  # noqa: PLC0415 - needs Django started
    from review.models import Study  # noqa: PLC0415

    fill(Study.objects.get(slug=slug), leave=0)


def main() -> None:
    count = QueryCount()
    connection_created.connect(count.watch, weak=False)
    atexit.register(lambda: print(f"\n{count.total}", file=sys.stderr))
    if sys.argv[1] in METHODS:
        request(*sys.argv[1:])
    elif sys.argv[1] == START:
        open_database()
        spare_the_collector()
    elif sys.argv[1] == SIMULATE:
        simulate_reviews(sys.argv[2])
    else:
        runpy.run_module("pixelproof", run_name="__main__")


if __name__ == "__main__":
    main()
