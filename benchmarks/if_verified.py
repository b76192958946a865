"""How often `predictions compare` estimates rightly what each model would score if every instance were checked.

TABLE is a CSV of POPE with `answer`, RePOPE's `truth`, and a column of answers for each model. Each simulated hunt
reviews a tenth of it for doubt, and its usual random share, and every ruling is right. Exits 1 if fewer than 90% of the
intervals hold the truth.
"""

import sys
from itertools import permutations
from pathlib import Path

import click
import numpy as np

from benchmarks.simulated_hunt import UNCLEAR, Simulation, Table
from pixelproof.stats.if_verified import Checks, IfVerified, ModelScores


@click.command(help=__doc__)
@click.argument("path", metavar="TABLE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--hunts", default=100, show_default=True, type=click.IntRange(1))
def main(path: Path, hunts: int) -> None:
    table = Table.read(path)
    simulation, size = Simulation(table), len(table.rows)
    recorded = np.array(
        [[row[model] == row["answer"] for row in table.rows] for model in table.models], float
    )
    true = np.array([[row[model] == row["truth"] for row in table.rows] for model in table.models], float)
    true[:, [row["truth"] == UNCLEAR for row in table.rows]] = np.nan
    truths = np.nanmean(true, axis=1)
    figures, claims = [], []
    for seed in range(hunts):
        run = simulation.run(seed)
        judged = np.isin(np.arange(size), [*run.targeted, *run.at_random])
        weight = np.isin(np.arange(size), run.at_random) * size / len(run.at_random)
        found = IfVerified(Checks(judged, np.zeros(size, bool), weight, run.chances))
        models = [
            ModelScores(old, np.where(judged, new, old), np.ones(size))
            for old, new in zip(recorded, true, strict=True)
        ]
        figures.append([(each.value, each.low, each.high) for each in map(found.score, models)])
        pairs = permutations(range(len(models)), 2)
        claims += [truths[a] > truths[b] for a, b in pairs if found.is_ahead(models[a], models[b])]
    value, low, high = np.array(figures).transpose(2, 0, 1)
    holds = (low <= truths) & (truths <= high)
    for at, name in enumerate(table.models):
        click.echo(
            f"{name:<24} recorded {recorded[at].mean():.1%}, true {truths[at]:.1%}, estimated "
            f"{value[:, at].mean():.1%}; held {holds[:, at].mean():.0%}, "
            f"{100 * (high - low)[:, at].mean():.1f} points wide"
        )
    click.echo(
        f"{holds.mean():.1%} of the intervals hold the truth, at {100 * (high - low).mean():.1f} points wide."
    )
    click.echo(
        f"{len(claims) / hunts:.1f} pairs a hunt are called settled, {np.mean(claims or [1]):.1%} of them rightly."
    )
    sys.exit(bool(holds.mean() < 0.9))


if __name__ == "__main__":
    main()
