"""Server CPU per review beside that of Potato, an annotation tool, in one run. Exits 1 if a target is missed.

Install `potato-annotation` 2.12 in a virtual environment of its own. The reviewers are simulated.

Ours is a whole review: both steps and the image. Potato's is only its last save, the move to the next item and that
item's page. Its page also sends autosaves, tracking and further reads, which are left out in its favour.
"""

import html
import json
import re
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import click
import httpx2
import psutil

from benchmarks.serving import Server, cpu_per_review, report, serve

TARGETS = {800: 1 / 5, 80_000: 1 / 20}
POTATO_REVIEWS = 100
OUR_REVIEWS = 250  # a hundred take under a second, which is too short to measure well
_WARM_UP = 4
_CAP = 200  # without a cap per reviewer, signing up to Potato times out at 80,000 items
_OPTIONS = "ABCD"


def _write_project(folder: Path, size: int) -> None:
    """The nearest that Potato comes to our study: two reviews an item, and flags that show after the answer."""
    with (folder / "items.jsonl").open("w") as file:
        for number in range(size):
            item = {"id": f"i{number}", "question": f"Where does path {number} end?", "image": "/media/i.png"}
            file.write(json.dumps(item | {"recorded": _OPTIONS[number % 4]}) + "\n")
    answer = {"annotation_type": "radio", "name": "answer", "description": "Answer", "labels": list(_OPTIONS)}
    flags = {
        "annotation_type": "multiselect",
        "name": "flags",
        "description": "The recorded answer is {{instance_obj.recorded}}. What is wrong?",
        "labels": ["instructions", "image", "answer"],
        "display_logic": {"show_when": [{"schema": "answer", "operator": "not_empty"}]},
    }
    settings = {
        "annotation_task_name": "study",
        "annotation_schemes": [answer | {"label_requirement": {"required": True}}, flags],
        "task_dir": ".",
        "output_annotation_dir": "reviews",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "question"},
        "instance_display": {
            "fields": [{"key": "image", "type": "image"}, {"key": "question", "type": "text"}]
        },
        "num_annotators_per_item": 2,
        "assignment_strategy": "fixed_order",
        "authentication": {"method": "in_memory", "user_config_path": "users.jsonl"},
        "secret_key": secrets.token_hex(32),
        "persist_sessions": True,
    } | ({"max_annotations_per_user": _CAP} if size > min(TARGETS) else {})
    (folder / "config.yaml").write_text(json.dumps(settings))


@contextmanager
def _serving(potato: Path, size: int) -> Iterator[tuple[psutil.Process, str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, words = f"http://127.0.0.1:{port}", ["start", "config.yaml", "--host", "127.0.0.1", "-p", str(port)]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        _write_project(Path(folder), size)
        with subprocess.Popen([potato.absolute(), *words], cwd=folder, stdout=log, stderr=log) as process:
            try:
                for _ in range(1500):
                    with suppress(httpx2.TransportError):
                        httpx2.get(url, trust_env=False)
                        break
                    if process.poll() is not None:
                        raise click.ClickException(
                            f"Potato did not start: {Path(log.name).read_text()[-2000:]}"
                        )
                    time.sleep(0.1)
                yield psutil.Process(process.pid), url
            finally:
                process.kill()


class _Annotator:
    def __init__(self, url: str, name: str) -> None:
        self._client = httpx2.Client(base_url=url, trust_env=False, timeout=300, follow_redirects=True)
        self._client.post("/register", data={"email": name, "pass": secrets.token_hex(12)})
        self._item = self._open()

    def review(self) -> None:
        saved = {
            "instance_id": self._item,
            "annotations": {"answer:A": "A"},
            "cleared_schemas": ["flags"],
            "span_annotations": [],
            "client_timestamp": datetime.now(UTC).isoformat(),
        }
        status = self._client.post("/updateinstance", json=saved).json()["status"]
        move = {"action": "next_instance", "instance_id": self._item}
        self._client.post("/annotate", json=move, headers={"X-Potato-Navigation": "1"}).raise_for_status()
        before, self._item = self._item, self._open()
        if status != "success" or self._item == before:
            raise click.ClickException("Potato did not save the review, or did not move on.")

    def _open(self) -> str:
        ((_, item),) = re.findall(
            r"""data-instance-json=(["'])(.+?)\1""", self._client.get("/annotate").text
        )[:1]
        return str(json.loads(html.unescape(item))["id"])


def potato_cpu(potato: Path, size: int) -> float:
    """Milliseconds a review. Two annotators take turns."""
    with _serving(potato, size) as (process, url):
        annotators = [_Annotator(url, name) for name in ("first", "second")]
        for turn in range(_WARM_UP + POTATO_REVIEWS):
            if turn == _WARM_UP:
                before = sum(process.cpu_times()[:2])
            annotators[turn % 2].review()
        return (sum(process.cpu_times()[:2]) - before) * 1000 / POTATO_REVIEWS


def compare(server: Server, potato: Path, size: int, rounds: int) -> bool:
    """The two take turns, as a machine's speed drifts."""
    from benchmarks import simulated_study as simulated  # noqa: PLC0415 - needs Django started

    links = simulated.links(simulated.make_study(f"of-{size}", size))
    samples = [(cpu_per_review(server, links, OUR_REVIEWS), potato_cpu(potato, size)) for _ in range(rounds)]
    ours, theirs = map(statistics.median, zip(*samples, strict=True))
    click.echo(f"{size:,} items: ours {ours:.1f} ms, Potato {theirs:.1f} ms")
    click.echo(f"  each round: {', '.join(f'{one / other:.3f}' for one, other in samples)}")
    return report("  ours against Potato", ours / theirs, TARGETS[size], "x")


@click.command(help=__doc__)
@click.argument("potato", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--size", "sizes", multiple=True, default=list(TARGETS), type=click.Choice(list(TARGETS)))
@click.option("--rounds", default=5, show_default=True, type=click.IntRange(1, 5))
def main(potato: Path, sizes: list[int], rounds: int) -> None:
    with serve("--no-worker") as server:
        met = [compare(server, potato, size, rounds) for size in sizes]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
