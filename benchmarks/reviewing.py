"""Server CPU per review, the weight of the review page, and the time of reports, against a real server.

The reviewers and their reviews are simulated. Exits 1 if a target is missed.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin

import click
import psutil

from pixelproof.cli.database import open_database

CPU_MS, GROWTH, ASSET_KB, REPORT_SECONDS = 25, 1.25, 150, 10
SMALL, WARM_UP = 800, 20
CSRF = "b" * 32


class Browser:
    """Sends what htmx would send, over one connection."""

    def __init__(self, port: int, cookie: str = f"pixelproof_csrf={CSRF}") -> None:
        self.connection, self.cookie, self.panel = HTTPConnection("127.0.0.1", port, timeout=300), cookie, ""

    def call(self, path: str, form: dict[str, str] | None = None) -> bytes:
        headers = {"Cookie": self.cookie}
        if form is not None:
            headers |= {
                "HX-Request": "true",
                "X-CSRFToken": CSRF,
                "Content-Type": "application/x-www-form-urlencoded",
            }
        self.connection.request(
            "GET" if form is None else "POST", path, urlencode(form or {}) or None, headers
        )
        reply = self.connection.getresponse()
        if reply.status != 200:
            raise click.ClickException(f"{path} answered {reply.status}.")
        return reply.read()

    def review(self) -> None:
        base = re.findall(r'data-image="(.+?)image/"', self.panel)[0]
        self.call(re.findall(r'data-following="(.+?)"', self.panel)[0])
        self.call(f"{base}answer/", {"answer": "yes"})
        self.panel = self.call(f"{base}verdict/", {"revision": "0"}).decode()


def cpu_per_review(server: psutil.Process, port: int, links: list[str], reviews: int) -> float:
    """Milliseconds, user and system, over all the server's processes. Two reviewers take turns."""

    def spent() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in server.children(recursive=True))

    browsers = [Browser(port) for _ in links]
    for browser, link in zip(browsers, links, strict=True):
        browser.panel = browser.call(f"{link}next/", {}).decode()
    for turn in range(WARM_UP + reviews):
        if turn == WARM_UP:
            before = spent()
        browsers[turn % 2].review()
    return (spent() - before) * 1000 / reviews


def asset_bytes(port: int, link: str) -> int:
    """Script and style, uncompressed, with the modules that the scripts import."""
    browser = Browser(port)
    wanted = re.findall(r'"(/static/[^"]+\.(?:js|css))"', browser.call(link).decode())
    sizes = {}
    for path in wanted:
        text = browser.call(path)
        sizes[path] = len(text)
        wanted += [urljoin(path, name) for name in re.findall(r'from "(\./.+?)"', text.decode())]
    return sum(sizes.values())


def report(label: str, value: float, limit: float, unit: str) -> bool:
    click.echo(f"{label:<58}{value:8.2f} {unit:<3} target {limit:g}{'' if value <= limit else '  MISSED'}")
    return value <= limit


def measure(server: psutil.Process, port: int, size: int, reviews: int) -> bool:
    from benchmarks import simulated_study as simulated  # noqa: PLC0415 - needs Django started

    links = simulated.links(simulated.make_study("small", SMALL))
    small = cpu_per_review(server, port, links, reviews)
    met = [report(f"CPU per review, {SMALL} instances", small, CPU_MS, "ms")]
    met.append(report("Script and style", asset_bytes(port, links[0]) / 1000, ASSET_KB, "kB"))

    study = simulated.make_study("large", size)
    for stage, left in (("at the start", size), ("near the end", SMALL)):
        simulated.fill(study, leave=left)
        large = cpu_per_review(server, port, simulated.links(study), reviews)
        met.append(report(f"CPU per review, {size:,} instances, {stage}", large, CPU_MS, "ms"))
        met.append(report(f"  against {SMALL} instances", large / small, GROWTH, "x"))

    simulated.fill(study, leave=0)
    cookie = simulated.organiser_cookie()
    for page in ("report/", "reviews.csv", "items.csv", "agreement.csv"):
        start = time.perf_counter()
        Browser(port, cookie).call(f"/studies/large/{page}")
        met.append(report(f"{page} of {size:,} instances", time.perf_counter() - start, REPORT_SECONDS, "s"))
    return all(met)


@click.command(help=__doc__)
@click.option("--size", default=80_000, show_default=True, type=click.IntRange(2 * SMALL))
@click.option("--reviews", default=400, show_default=True, type=click.IntRange(1, 600))
def main(size: int, reviews: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIXELPROOF_HOME"] = home
        open_database()
        serve = [sys.executable, "-m", "pixelproof", "serve", "--port", "0", "--no-worker", "--json"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                port = int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
                met = measure(psutil.Process(server.pid), port, size, reviews)
            finally:
                server.terminate()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
