"""Renews the README's picture of the gallery, taken in Chromium: the demo's training set, sorted by suspicion."""

# ruff: noqa: PLC0415 - models can be imported only once Django has started

import io
import os
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.serving import serve
from benchmarks.tutorial_pictures import logged_in_tab

_PICTURE = Path(__file__).resolve().parents[1] / "docs" / "datasets.webp"
_SELECTED = 3


def main() -> None:
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running
    with serve("--no-worker", "--processes", "1") as server, sync_playwright() as playwright:
        from review.demo_training_set import training_set

        tab = logged_in_tab(playwright, server.port)
        tab.set_viewport_size({"width": 1280, "height": 800})
        tab.goto(f"/datasets/{training_set().pk}/gallery/?sort=suspicion")
        for tile in tab.locator(".tile:has(.doubt):not(:has(.sign))").all()[:_SELECTED]:
            tile.get_by_role("checkbox").check()
        tab.wait_for_load_state("networkidle")
        Image.open(io.BytesIO(tab.screenshot())).save(_PICTURE, quality=92)


if __name__ == "__main__":
    main()
