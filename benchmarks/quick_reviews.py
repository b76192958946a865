"""Key presses, requests and waiting per review in Chromium, in an ordinary study and in a quick one.

The reviewer is simulated: one answer in twenty differs from the label, and is flagged. Exits 1 if a target is missed.
"""

# ruff: noqa: PLC0415 - models can be imported only once Django has started

import io
import os
import shutil
import sys
from typing import NamedTuple

import click
import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.serving import report, serve
from review.study_params import NewStudy

LATENCY_MS, THINKING_MS, MISMATCH_EVERY, SHARE = 100, 600, 20, 0.6

# From each key press until the page has its next step and that step's image.
_STOPWATCH = """() => {
  window.waited = 0;
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  addEventListener("htmx:afterSwap", async ({ target }) => {
    if (target.id !== "panel") return;
    await Promise.all([...document.querySelectorAll("#viewer img")].map((image) => image.decode()));
    window.waited += performance.now() - pressed;
  });
}"""


class Cost(NamedTuple):
    keys: float
    steps_sent: float
    requests: float  # with those for images, which load while the reviewer thinks
    waiting_ms: float


def make_study(*, size: int, side: int, saved_as: str, quick: bool) -> str:
    """The link of its one reviewer. Its images are noise, which is larger than any photograph of its size."""
    from pixelproof.apps.catalog.models import Dataset, Instance
    from pixelproof.apps.catalog.services.images import store_image
    from review.services.studies import create_study

    dataset, rng = Dataset.objects.create(name=f"{side}-{quick}"), np.random.default_rng(0)
    for at in range(size):
        pixels = Image.fromarray(rng.integers(256, size=(side, side, 3), dtype=np.uint8))
        pixels.save(file := io.BytesIO(), saved_as)
        Instance.objects.create(
            dataset=dataset,
            key=str(at),
            image=store_image(data=file.getvalue()),
            question="What is this?",
            options=["cat", "dog"],
            answer="cat",
            answer_kind="choice",
            task="animals",
        )
    study = create_study(
        NewStudy(
            slug=dataset.name, dataset=dataset.name, reviewers=("Simulated",), reviews_per_item=1, quick=quick
        )
    )
    return str(study.reviewers.get().invite_path)


def measure(page: Page, link: str, reviews: int) -> Cost:
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": LATENCY_MS, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    page.goto(link)
    page.keyboard.press("Enter")
    page.wait_for_selector("#panel.question")
    page.wait_for_timeout(THINKING_MS)
    page.evaluate(_STOPWATCH)
    pressed: list[str] = []
    methods: list[str] = []
    page.on(
        "request", lambda request: methods.append(request.method) if request.url.startswith("http") else None
    )

    def step(*keys: str) -> None:
        for key in keys:
            page.keyboard.press(key)
        pressed.extend(keys)
        page.wait_for_selector(".work:not(.busy)")
        page.wait_for_timeout(THINKING_MS)

    for number in range(1, reviews + 1):
        differs = number % MISMATCH_EVERY == 0
        step("2" if differs else "1")
        if page.locator("#verdict").count():
            step(*["a"] * differs, "Enter")
    if not page.locator("#progress").inner_text().startswith(f"{reviews} of"):
        raise click.ClickException("Some reviews were not saved.")
    totals = len(pressed), methods.count("POST"), len(methods), page.evaluate("() => window.waited")
    return Cost(*(total / reviews for total in totals))


@click.command(help=__doc__)
@click.option("--reviews", default=60, show_default=True, type=click.IntRange(MISMATCH_EVERY))
@click.option("--side", default=32, show_default=True, help="Of each image, in pixels.")
@click.option("--saved-as", default="png", show_default=True, type=click.Choice(["png", "jpeg"]))
def main(reviews: int, side: int, saved_as: str) -> None:
    # Django takes Playwright's event loop for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with serve("--no-worker") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        usual, quick = (
            measure(
                browser.new_page(base_url=f"http://127.0.0.1:{server.port}"),
                make_study(size=reviews + 2, side=side, saved_as=saved_as, quick=each),
                reviews,
            )
            for each in (False, True)
        )
    met = [
        report(f"{name}: {short:.2f} a review against {long:.2f}", short / long, SHARE, "x")
        for name, long, short in zip(Cost._fields, usual, quick, strict=True)
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
