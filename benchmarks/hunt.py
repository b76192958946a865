"""The hunt for single wrong labels, on real faults, beside cleanlab and random order.

Each TABLE is a CSV of MMLU-Redux, POPE or CIFAR-10, as `simulated_hunt.Table.read` describes. The reviewer is
simulated: they give the people's ruling on an instance once it is reviewed, and nothing else reads it. cleanlab is
no dependency of PixelProof: `pip install cleanlab` first. Exits 1 if a target is missed.
"""

import csv
import json
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import click
import numpy as np
from click.testing import CliRunner
from PIL import Image

from benchmarks.simulated_hunt import Simulation, Table, review_of
from pixelproof.cli.main import main as pixelproof
from pixelproof.stats.suspects import hunt, rates
from pixelproof.stats.suspects.rates import Said

# By a whole table's numbers of targeted reviews, the faults to find in them: MMLU-Redux, POPE and CIFAR-10.
TARGETS: dict[tuple[int, ...], tuple[int, int]] = {
    (144, 288): (80, 105),
    (123, 246): (79, 134),
    (500, 1000): (27, 45),
}


def cleanlab_order(table: Table, method: str, seed: int) -> rates.Integers:
    shares = table.shares
    if shares is None:
        shares = np.array(
            [[sum(row[m] == each for m in table.models) for each in table.options] for row in table.rows]
        )
    labels = np.array([table.options.index(row["answer"]) for row in table.rows])
    scores = import_module("cleanlab.rank").get_label_quality_scores(
        labels, shares / shares.sum(axis=1, keepdims=True), method=method
    )
    return np.lexsort((np.random.default_rng(seed).random(len(labels)), scores))


def compare(title: str, table: Table, seeds: int, *, reviewer_right: float = 1) -> list[float]:
    """Gives the medians of the hunt's targeted reviews."""
    simulation = Simulation(table)
    runs = [simulation.run(seed, reviewer_right=reviewer_right) for seed in range(seeds)]
    click.echo(
        f"\n{title}: {table.faulty.sum()} faults in {len(table.rows):,}. Found in {table.depths} reviews:"
    )
    orders: dict[str, Callable[[int], Any]] = {
        "random order": lambda seed: np.random.default_rng(seed).permutation(len(table.rows)),
        "cleanlab, normalized_margin": lambda seed: cleanlab_order(table, "normalized_margin", seed),
        "cleanlab, self_confidence": lambda seed: cleanlab_order(table, "self_confidence", seed),
        "the hunt, every review": lambda seed: runs[seed].reviewed,
    }
    for name, order in orders.items():
        _show(name, [table.found(order(seed)) for seed in range(seeds)])
    return _show("the hunt, targeted reviews", [table.found(run.targeted) for run in runs])


def _show(name: str, found: list[list[int]]) -> list[float]:
    """The median over the seeds, and the range."""
    medians, columns = np.median(found, axis=0).tolist(), np.array(found).T
    cells = [f"{m:6g} ({min(c)} to {max(c)})".ljust(22) for m, c in zip(medians, columns, strict=True)]
    click.echo(f"  {name:<30}{''.join(cells)}")
    return list(medians)


def variations(table: Table, seeds: int) -> None:
    if len(subjects := sorted({row["task"] for row in table.rows})) > 1:
        compare("The subjects on which the constants were chosen", table.of_subjects(subjects[::2]), seeds)
        compare("The other subjects", table.of_subjects(subjects[1::2]), seeds)
        compare("Three models", replace(table, models=table.models[::4]), seeds)
    compare("A reviewer who is right 85% of the time", table, seeds, reviewer_right=0.85)


def calibration(table: Table) -> None:
    simulation = Simulation(table)
    chances = simulation.belief({}).chances(simulation.clues)
    bins = np.digitize(chances, [0.02, 0.05, 0.15, 0.4, 0.7])
    click.echo("\nBefore any review: instances, their mean probability, and the share that is faulty")
    for each in (bins == number for number in np.unique(bins)):
        click.echo(f"  {each.sum():6,}{chances[each].mean():8.1%}{table.faulty[each].mean():8.1%}")


def coverage(table: Table, hunts: int) -> None:
    simulation = Simulation(table)
    runs = [simulation.run(seed) for seed in range(hunts)]
    click.echo(f"\nAfter each of {hunts} hunts of {table.budget} reviews:")
    for name, pairs in (
        ("faults that remain", [(run.remaining, run.truly_remaining) for run in runs]),
        (f"faults in the next {hunt.NEXT}", [(run.next_yield, run.truly_next) for run in runs]),
    ):
        value, low, high, truth = np.array([(e.value, e.low, e.high, truth) for e, truth in pairs]).T
        click.echo(
            f"  {name}: truly {truth.mean():.1f}, estimated {value.mean():.1f} ({low.mean():.0f} to "
            f"{high.mean():.0f}); the 95% interval covers {((low <= truth) & (truth <= high)).mean():.1%}"
        )


def _import(table: Table, name: str, folder: Path) -> None:
    """The tables have no pictures, so each row gets one pixel in a colour of its own."""
    folder.mkdir()
    with (folder / "table.csv").open("w", newline="") as out:
        writer = csv.DictWriter(out, ["id", "task", "question", "answer", "image"], extrasaction="ignore")
        writer.writeheader()
        for number, row in enumerate(table.rows):
            Image.new("RGB", (1, 1), number).save(folder / f"{number}.png")
            writer.writerow(row | {"image": f"{number}.png"})
    _command("import", folder / "table.csv", "--name", name, "--map", f"options={'|'.join(table.options)}")
    file = folder / "predictions.jsonl"
    for model in table.models:
        given: list[dict[str, Any]] = [
            {"id": r["id"], "prediction": r[model]} for r in table.rows if r[model]
        ]
        if table.shares is not None:
            shares = (dict(zip(table.options, each, strict=True)) for each in table.shares.tolist())
            given = [{"id": row["id"], **each} for row, each in zip(table.rows, shares, strict=True)]
        file.write_text("\n".join(map(json.dumps, given)))
        flags = ["--probabilities"] * (table.shares is not None)
        _command("predictions", "import", file, "--dataset", name, "--name", model, *flags)


def through_the_product(table: Table, name: str, home: Path, seed: int) -> list[int]:
    """The commands and the reviewer API, with no worker. Each hunt has a dataset of its own."""
    _import(table, name, home / name)
    options = ("--reviewers", "Simulated", "--budget", table.budget, "--hunt", "instances", "--seed", seed)
    _command("study", "create", name, "--dataset", name, *options)

    from django.test import Client  # noqa: PLC0415 - needs Django started

    from review.models import Assignment, Item, Reviewer  # noqa: PLC0415

    token = Reviewer.objects.get(study__slug=name, name="Simulated").token
    client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
    places, order = {row["id"]: at for at, row in enumerate(table.rows)}, []
    while (reply := client.post(f"/api/v1/studies/{name}/next/")).status_code == 200:
        asked = reply.json()
        order.append(places[Assignment.objects.get(key=asked["assignment"]).item.instance.key])
        row, url = table.rows[order[-1]], f"/api/v1/assignments/{asked['assignment']}"
        said = review_of(row, mistaken=False)
        given = (
            next(each for each in table.options if each != row["answer"])
            if said == Said.FLAGGED_DIFFERING
            else row["answer"]
        )
        client.post(f"{url}/answer/", {"answer": given}, "application/json")
        client.post(
            f"{url}/verdict/", {"flags": ["answer"] * (said != Said.VALID_MATCHING)}, "application/json"
        )
    if len(order) != table.budget or "Retry-After" in reply.headers:
        raise click.ClickException(f"The hunt stopped after {len(order)} reviews, with {reply.status_code}.")
    targeted = set(
        Item.objects.filter(study__slug=name, targeted=True).values_list("instance__key", flat=True)
    )
    return table.found([at for at in order if table.rows[at]["id"] in targeted])


def _command(*arguments: object) -> None:
    result = CliRunner().invoke(pixelproof, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        raise click.ClickException(result.output)


@click.command(help=__doc__)
@click.argument(
    "paths",
    metavar="TABLE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@click.option("--seeds", default=9, show_default=True, type=click.IntRange(1))
@click.option("--hunts", default=200, show_default=True, type=click.IntRange(0), help="For the coverage.")
@click.option("--product-seeds", default=5, show_default=True, type=click.IntRange(0))
def main(paths: tuple[Path, ...], seeds: int, hunts: int, product_seeds: int) -> None:
    missed = False
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIXELPROOF_HOME"] = home
        for number, path in enumerate(paths):
            table = Table.read(path)
            medians = [compare(path.name, table, seeds)]
            if product_seeds:
                found = [
                    through_the_product(table, f"hunt-{number}-{seed}", Path(home), seed)
                    for seed in range(product_seeds)
                ]
                medians.append(_show("the same, through the product", found))
            if targets := TARGETS.get(table.depths):
                is_met = bool((np.array(medians) >= targets).all())
                click.echo(f"  The targets are {targets}: {'met' if is_met else 'missed'}.")
                missed |= not is_met
            variations(table, seeds)
            calibration(table)
            if hunts:
                coverage(table, hunts)
    sys.exit(missed)


if __name__ == "__main__":
    main()
