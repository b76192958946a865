"""`pixelproof serve` and `pixelproof worker`."""

import json
import os
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from http.client import HTTPConnection
from importlib.util import find_spec
from typing import Any

import click

from pixelproof import paths
from pixelproof.apps.jobs import QUEUES
from pixelproof.cli import processes
from pixelproof.cli.database import open_database
from pixelproof.cli.output import progress_bar
from pixelproof.errors import InputError

_EVERY_ADDRESS = ("0.0.0.0", "::")
_JOBS_AT_ONCE = 4
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value on standard output.")


@click.command()
@click.option("--demo", is_flag=True, help="First set up a study on the built-in worlds, and an admin login.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0: any free port."
)
@click.option("--no-worker", is_flag=True, help="Leave jobs to `pixelproof worker`.")
@click.option(
    "--processes",
    "count",
    default=2,
    show_default=True,
    type=click.IntRange(1, 64),
    help="Web server processes.",
)
@json_option
def serve(demo: bool, host: str, port: int, no_worker: bool, count: int, as_json: bool) -> None:
    """Run the web server and a worker until Ctrl-C."""
    listener = processes.bind(host, port)
    url = _publish_address(host, listener.getsockname()[1])
    open_database()
    from django.db import connection

    data, text = _demo(url) if demo else _plain(url)
    connection.close()

    def announce() -> None:
        _wait_until_ready(listener)
        click.echo(
            json.dumps({"url": url} | data) if as_json else f"{text}\nData: {paths.home()}\nCtrl-C stops it."
        )

    commands = [processes.web_command(listener, processes=count)]
    if not no_worker:
        commands += _workers(["default", "training"] if find_spec("peft") else ["default"], _JOBS_AT_ONCE)
    processes.supervise(commands, keep_open=[listener.fileno()], started=announce)


@click.command()
@click.option(
    "--concurrency",
    default=_JOBS_AT_ONCE,
    show_default=True,
    type=click.IntRange(1, 256),
    help="Jobs at a time.",
)
@click.option(
    "--queue",
    "queues",
    multiple=True,
    default=["default"],
    show_default=True,
    type=click.Choice(list(QUEUES)),
    help="Which jobs to take. Repeat it for both kinds. Training runs one job at a time, beside the others.",
)
@json_option
def worker(concurrency: int, queues: tuple[str, ...], as_json: bool) -> None:
    """Run queued jobs until Ctrl-C."""
    if "training" in queues and not find_spec("peft"):
        raise InputError("The training queue needs the extra: pip install '.[train]' in the checkout.")
    open_database()
    from django.db import connection

    connection.close()
    data = {"concurrency": concurrency, "queues": sorted(set(queues))}
    click.echo(json.dumps(data) if as_json else "The worker is starting. Ctrl-C stops it.")
    processes.supervise(_workers(queues, concurrency))


def _workers(queues: Iterable[str], concurrency: int) -> list[list[str]]:
    """A process for each queue, as a training run takes every GPU and must hold up no other job."""
    return [
        processes.worker_command(queue=queue, concurrency=1 if queue == "training" else concurrency)
        for queue in sorted(set(queues))
    ]


def _publish_address(host: str, port: int) -> str:
    """Tells the settings, here and in later commands, where the server is reached."""
    if not (url := os.environ.get("PIXELPROOF_URL", "").rstrip("/")):
        if host in _EVERY_ADDRESS:  # people may come by any of this machine's names
            os.environ.setdefault("PIXELPROOF_ALLOWED_HOSTS", "*")
            host = socket.gethostname()
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    if url.startswith(("http://", "https://")):  # the settings refuse any other
        paths.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        paths.last_url().write_text(url)
    return url


def _plain(url: str) -> tuple[dict[str, Any], str]:
    from django.contrib.auth.models import User

    from pixelproof.apps.catalog.services.library import sync_library

    sync_library()
    hint = (
        "" if User.objects.exists() else "\nThere is no login yet. Make one with `pixelproof organiser NAME`."
    )
    return {}, f"PixelProof is running at {url}/admin/{hint}"


def _demo(url: str) -> tuple[dict[str, Any], str]:
    from review import demo

    with progress_bar("Generating instances") as progress:
        made = demo.prepare(progress=progress)
    links = {
        each.name: url + each.invite_path for each in made.study.reviewers.all() if each.status == "active"
    }
    lines = [
        "\nPixelProof is running.\n",
        f"Admin:      {url}/admin/",
        f"Login:      {demo.LOGIN}",
        f"Password:   {made.password or 'the one that you set'}\n",
        *(f"{name}: {link}" for name, link in links.items()),
        f"Progress:   {url}{made.study.get_absolute_url()}\n",
        f"A hunt for planted wrong labels, with simulated models: {url}/studies/{demo.HUNT}/",
        f"A training set to clean, with a simulated classifier: {url}{made.training_set.get_absolute_url()}",
        f"Teaching example, with a wrong world to catch: {url}{made.teaching.get_absolute_url()}\n",
    ]
    reviewers = [{"name": name, "invite_url": link} for name, link in links.items()]
    return {"login": demo.LOGIN, "password": made.password, "reviewers": reviewers}, "\n".join(lines)


def _wait_until_ready(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while True:
        connection = HTTPConnection(host, port, timeout=60)
        with suppress(OSError):
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            if connection.getresponse().status == 200:
                return connection.close()
        time.sleep(0.1)
