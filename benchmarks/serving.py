"""The real server on a throw-away data folder, and a client that reviews on it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode

import click
import psutil

from pixelproof.cli.database import open_database

WARM_UP = 20
_CSRF = "b" * 32


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    port: int

    def cpu_seconds(self) -> float:
        """User and system, over all its processes."""
        return sum(sum(process.cpu_times()[:2]) for process in self.process.children(recursive=True))


@contextmanager
def serve(*options: str) -> Iterator[Server]:
    """Also starts Django in this process, on the same data."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIXELPROOF_HOME"] = home
        open_database()
        command = [sys.executable, "-m", "pixelproof", "serve", "--port", "0", "--json", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout
                port = int(json.loads(process.stdout.readline())["url"].rpartition(":")[2])
                yield Server(psutil.Process(process.pid), port)
            finally:
                process.terminate()


class Browser:
    """Sends what the review page would send, over one connection."""

    def __init__(self, port: int, cookie: str = f"pixelproof_csrf={_CSRF}") -> None:
        self.connection, self.cookie, self.panel = HTTPConnection("127.0.0.1", port, timeout=300), cookie, ""

    def call(self, path: str, form: dict[str, str] | None = None) -> bytes:
        headers = {"Cookie": self.cookie}
        if form is not None:
            headers |= {"HX-Request": "true", "Content-Type": "application/x-www-form-urlencoded"}
        body = None if form is None else urlencode(form | {"csrfmiddlewaretoken": _CSRF})
        self.connection.request("GET" if form is None else "POST", path, body, headers)
        reply = self.connection.getresponse()
        if reply.status != 200:
            raise click.ClickException(f"{path} answered {reply.status}.")
        return reply.read()

    @property
    def assignment(self) -> str | None:
        """The address of what is on the screen."""
        return next(iter(re.findall(r'data-image="(.+?)image/"', self.panel)), None)

    def start(self, link: str) -> None:
        self.panel = self.call(f"{link}next/", {}).decode()

    def load_ahead(self) -> None:
        for image in re.findall(r'data-following="(.+?)"', self.panel):
            self.call(image)

    def answer(self) -> None:
        self.call(f"{self.assignment}answer/", {"answer": "yes"})

    def give_verdict(self) -> None:
        self.panel = self.call(f"{self.assignment}verdict/", {"revision": "0"}).decode()


def cpu_per_review(server: Server, links: list[str], reviews: int) -> float:
    """Milliseconds for both steps and the image. The reviewers take turns."""
    browsers = [Browser(server.port) for _ in links]
    for browser, link in zip(browsers, links, strict=True):
        browser.start(link)
    for turn in range(WARM_UP + reviews):
        if turn == WARM_UP:
            before = server.cpu_seconds()
        browser = browsers[turn % len(browsers)]
        browser.load_ahead()
        browser.answer()
        browser.give_verdict()
    return (server.cpu_seconds() - before) * 1000 / reviews


def report(label: str, value: float, limit: float, unit: str) -> bool:
    """Prints a figure beside its target, and says whether it is met."""
    click.echo(f"{label:<58}{value:9.3f} {unit:<3} target {limit:g}{'' if value <= limit else '  MISSED'}")
    return value <= limit
