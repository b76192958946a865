"""Server CPU per review, the weight of the review page, and the time of reports, against a real server.

The reviewers and their reviews are simulated. Exits 1 if a target is missed.
"""

import re
import sys
import time
from statistics import fmean
from urllib.parse import urljoin

import click

from benchmarks.serving import Browser, Server, cpu_per_review, report, serve

CPU_MS, GROWTH, ASSET_KB, REPORT_SECONDS = 25, 1.25, 150, 10
SMALL, ROUNDS = 800, 5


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


def measure(server: Server, size: int, reviews: int) -> bool:
    from benchmarks import simulated_study as simulated  # noqa: PLC0415 - needs Django started

    links = simulated.links(simulated.make_study("weighed", 2))
    met = [report("Script and style", asset_bytes(server.port, links[0]) / 1000, ASSET_KB, "kB")]

    study = simulated.make_study("large", size)
    for stage, left in (("at the start", size), ("near the end", SMALL)):
        simulated.fill(study, leave=left)
        both = simulated.links(simulated.make_study(f"small-{left}", SMALL)), simulated.links(study)
        # The two take turns, so that a change in the machine's speed falls on both.
        rounds = [[cpu_per_review(server, each, reviews // ROUNDS) for each in both] for _ in range(ROUNDS)]
        small, large = map(fmean, zip(*rounds, strict=True))
        met.append(report(f"CPU per review, {SMALL} instances", small, CPU_MS, "ms"))
        met.append(report(f"CPU per review, {size:,} instances, {stage}", large, CPU_MS, "ms"))
        met.append(report(f"  against {SMALL} instances", large / small, GROWTH, "x"))

    simulated.fill(study, leave=0)
    cookie = simulated.organiser_cookie()
    for page in ("report/", "reviews.csv", "items.csv", "agreement.csv"):
        start = time.perf_counter()
        Browser(server.port, cookie).call(f"/studies/large/{page}")
        met.append(report(f"{page} of {size:,} instances", time.perf_counter() - start, REPORT_SECONDS, "s"))
    return all(met)


@click.command(help=__doc__)
@click.option("--size", default=80_000, show_default=True, type=click.IntRange(2 * SMALL))
@click.option("--reviews", default=400, show_default=True, type=click.IntRange(ROUNDS, 600))
def main(size: int, reviews: int) -> None:
    with serve("--no-worker") as server:
        met = measure(server, size, reviews)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
