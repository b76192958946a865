"""Renews docs/tutorial/: the table of simulated replies, and the pictures, taken in Chromium."""

# ruff: noqa: PLC0415 - models can be imported only once Django has started

import contextlib
import csv
import io
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, Playwright, sync_playwright

from benchmarks.serving import serve

_FOLDER = Path(__file__).resolve().parents[1] / "docs" / "tutorial"
_WIDTH, _HEIGHTS = 1200, {"question": 560, "report": 550, "compare": 550, "case": 680}
# Each column of the table: the demo's simulated model that answers, and how it words a reply.
_REPLIES = {
    "one": ("simulated-a", "The answer is {}."),
    "two": ("simulated-b", "\\boxed{{{}}}"),
    "three": ("simulated-c", "{}"),
}


def _write_replies() -> None:
    from pixelproof.apps.catalog.models import Instance

    with (_FOLDER / "replies.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["id", *_REPLIES])
        for instance in Instance.objects.filter(dataset__name="planted-errors").order_by("pk"):
            given = {each.evaluator.name: each.reply for each in instance.responses.all()}
            table.writerow([instance.key, *(form.format(given[name]) for name, form in _REPLIES.values())])


def _open(tab: Page, name: str) -> None:
    """Goes where the tutorial says, for the picture of that name."""
    from pixelproof.apps.catalog.models import Dataset
    from review.models import Reviewer

    if name == "question":
        tab.goto(Reviewer.objects.get(study__slug="first", name="Ana").invite_path)
        tab.get_by_role("button", name="Start reviewing").click()
        tab.wait_for_selector("#panel.question")
        return
    if name == "compare":
        tab.goto(f"/evaluations/compare/{Dataset.objects.get(name='toy').pk}/")
        return
    place, row, link = {
        "report": ("Studies", "first", "Agreement report"),
        "suspects": ("Datasets", "toy", "Find errors"),
        "case": ("Studies", "hunt", "Adjudication"),
    }[name]
    tab.goto("/admin/")
    for text in (place, row, link):
        tab.get_by_role("link", name=text, exact=True).first.click()
        tab.wait_for_load_state()
    if name == "report":
        tab.locator("#flags").evaluate("heading => heading.scrollIntoView()")
    if name == "case":
        with tab.expect_navigation():
            tab.keyboard.press("Enter")


def logged_in_tab(playwright: Playwright, port: int) -> Page:
    from pixelproof.apps.console.logins import create_login

    browser = playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")))
    tab = browser.new_page(base_url=f"http://127.0.0.1:{port}")
    create_login(name="organiser", password=(password := os.urandom(16).hex()))
    tab.goto("/admin/")
    tab.fill("#id_username", "organiser")
    tab.fill("#id_password", password)
    tab.click("[type=submit]")
    return tab


def main() -> None:
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running
    _FOLDER.mkdir(exist_ok=True)
    with (
        serve("--no-worker", "--processes", "1") as server,
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        sync_playwright() as playwright,
    ):
        from benchmarks import tutorials
        from review.demo_dataset import planted_dataset

        Path("docs").symlink_to(_FOLDER.parent)
        planted_dataset()
        _write_replies()
        tab = logged_in_tab(playwright, server.port)

        def take(path: Path) -> None:
            tab.set_viewport_size({"width": _WIDTH, "height": _HEIGHTS.get(path.stem, 720)})
            _open(tab, path.stem)
            tab.wait_for_load_state("networkidle")
            picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
            picture.quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)

        for page in (tutorials.AGREEMENT, tutorials.VERIFIED_EDITION):
            for command, printed in tutorials.follow(page, take).items():
                print(f"$ pixelproof {command}\n{printed}")


if __name__ == "__main__":
    main()
