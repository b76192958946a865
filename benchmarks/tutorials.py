"""Follows the tutorials' own commands, with simulated people for the steps in a browser.

tests/site/test_tutorials.py runs them, and `python -m benchmarks.tutorial_pictures` takes their pictures.
"""

import io
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from click.testing import CliRunner
from django.test import Client
from PIL import Image
from scipy import ndimage

from pixelproof.cli.main import main
from review.models import Assignment, Reviewer, Study

DOCS = Path(__file__).resolve().parents[1] / "docs"
AGREEMENT, VERIFIED_EDITION = DOCS / "tutorial-agreement.md", DOCS / "tutorial-verified-edition.md"
_START = ("make demo", "source .venv/bin/activate")  # the caller has done as much
_BLOCK_OR_PICTURE = re.compile(r"```sh\n(.*?)```|!\[[^]]*\]\(([^)]+)\)", re.DOTALL)
_FLAGGED = {"Ana": (2, 9, 14), "Ben": (2, 9, 5)}  # places in the sample
_BAR_COLOURS = {"red": (200, 0, 0), "blue": (0, 100, 200), "green": (0, 130, 0), "orange": (240, 140, 0)}


def follow(page: Path, at_picture: Callable[[Path], None] = lambda path: None) -> dict[str, str]:
    """Runs the page in a current folder that has `docs`. Returns what each command printed."""
    printed = {}
    for block, picture in _BLOCK_OR_PICTURE.findall(page.read_text()):
        if picture:
            at_picture(DOCS / picture)
        for line in block.splitlines():
            if line in _START:
                continue
            program, *words = shlex.split(line, comments=True)
            assert program == "pixelproof", line
            if before := _IN_A_BROWSER_BEFORE.get(tuple(words[:3])):
                before()
            printed[" ".join(words)] = _run(*words)
    return printed


def _run(*words: str) -> str:
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, (words, result.output)
    return result.stdout


def _review_all(
    reviewer: Reviewer,
    answer: Callable[[Assignment, bytes], str],
    flags: Callable[[Assignment, bool], list[str]],
) -> None:
    """Through the reviewer API. `answer` gets the image, and `flags` whether the answer matched."""
    client = Client(headers={"Authorization": f"Token {reviewer.token}"}, SERVER_NAME="localhost")

    def post(path: str, **body: object) -> Any:
        reply = client.post(f"/api/v1/{path}/", body, content_type="application/json")
        assert reply.status_code in (200, 204), reply.content
        return reply.json() if reply.status_code == 200 else None

    while shown := post(f"studies/{reviewer.study.slug}/next"):
        assignment = Assignment.objects.get(key=shown["assignment"])
        given = answer(assignment, client.get(shown["image_url"]).getvalue())
        revealed = post(f"assignments/{assignment.key}/answer", answer=given)
        post(f"assignments/{assignment.key}/verdict", flags=flags(assignment, revealed["answer_matches"]))


def _review_the_sample() -> None:
    """Both give the recorded answer. Each flags three images, and they differ on one each."""
    study = Study.objects.get(slug="first")
    items = list(study.items.order_by("pk").values_list("pk", flat=True))
    for reviewer in study.reviewers.all():
        _review_all(
            reviewer,
            lambda each, image: each.item.instance.answer,
            lambda each, matches: ["image"] * (items.index(each.item_id) in _FLAGGED[each.reviewer.name]),
        )


def _hunt() -> None:
    _review_all(
        Reviewer.objects.get(study__slug="hunt"),
        lambda each, image: _seen(each.item.instance.task, image),
        lambda each, matches: [] if matches else ["answer"],
    )


def _seen(task: str, image: bytes) -> str:
    """The answer to a question of the toy benchmark, from its pixels alone."""
    pixels = np.asarray(Image.open(io.BytesIO(image)).convert("RGB")).astype(int)
    ink = pixels.min(axis=2) < 200
    rows, columns = np.nonzero(ink)
    if task == "dots":
        return str(ndimage.label(ink)[1])
    if task == "bars":
        top = pixels[rows[0], columns[0]]
        return min(_BAR_COLOURS, key=lambda name: np.abs(top - _BAR_COLOURS[name]).sum())
    # An arrow's weight lies towards its head.
    right, down = (each.mean() - (each.min() + each.max()) / 2 for each in (columns, rows))
    leanings = {"right": right, "left": -right, "down": down, "up": -down}
    return max(leanings, key=leanings.__getitem__)


def _rule() -> None:
    for review in Assignment.objects.filter(reviewer__study__slug="hunt", answer_matches=False):
        _run(
            "adjudicate",
            "instance",
            "hunt",
            review.item.instance.key,
            "corrected",
            "--answer",
            str(review.answer),
        )


_IN_A_BROWSER_BEFORE: dict[tuple[str, ...], Callable[[], None]] = {
    ("study", "status", "first"): _review_the_sample,
    ("study", "status", "hunt"): _hunt,
    ("release", "toy", "--version"): _rule,
}
