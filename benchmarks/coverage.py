"""How often the write-up's 95% interval holds the true valid share, in simulated datasets and studies.

Each run makes new worlds, a dataset of them and a stratified sample of that. The dataset's share is what the
write-up estimates; the long-run share is that of all the worlds which the same process would make. Exits 1 if
a dataset's share is held too seldom.
"""

import math
import statistics
import sys
from dataclasses import dataclass

import click
import numpy as np

from pixelproof.stats.intervals import Estimate, proportion
from pixelproof.stats.weighted import weighted_shares

PER_WORLD = 100


@dataclass(frozen=True)
class Part:
    """Worlds that come from one process."""

    worlds: int
    invalid: float  # the mean share of invalid instances in a world that is not wholly wrong
    wrong: float = 0.0  # the chance that a world is wholly wrong
    alike: float = 1000.0  # the concentration of the beta distribution of the worlds' rates


@dataclass(frozen=True)
class Scenario:
    name: str
    parts: tuple[Part, ...]
    per_stratum: int
    by_world: bool = False  # each world is a stratum; otherwise each part is


@dataclass(frozen=True)
class Coverage:
    dataset: float
    long_run: float
    plain_dataset: float  # of Wilson's interval for the raw counts, with no weights and no clusters
    plain_long_run: float
    median_width: float


SCENARIOS = (
    Scenario("50 worlds alike, 5% invalid", (Part(50, 0.05),), 400),
    Scenario("50 worlds alike, 0.5% invalid", (Part(50, 0.005),), 400),
    Scenario("50 worlds that differ, 10% invalid", (Part(50, 0.1, alike=3),), 400),
    Scenario("200 worlds, 5% wholly wrong", (Part(200, 0.01, wrong=0.05),), 1000),
    Scenario("200 worlds, 2% wholly wrong, most unsampled", (Part(200, 0.01, wrong=0.02),), 100),
    Scenario("30 worlds, 10% wholly wrong, stratified by world", (Part(30, 0.01, wrong=0.1),), 20, True),
    Scenario("30 worlds, 3% wholly wrong, stratified by world", (Part(30, 0.01, wrong=0.03),), 20, True),
    Scenario(
        "Strata of 150, 40 and 10 worlds, sampled evenly, the smallest 30% wholly wrong",
        (Part(150, 0.02, wrong=0.02), Part(40, 0.05, wrong=0.05), Part(10, 0.1, wrong=0.3)),
        150,
    ),
)


def simulate(scenario: Scenario, *, runs: int, seed: int) -> Coverage:
    rng = np.random.default_rng(seed)
    sizes = [part.worlds for part in scenario.parts]
    long_run = np.average([(1 - part.wrong) * (1 - part.invalid) for part in scenario.parts], weights=sizes)
    edges = np.cumsum([0, *([1] * sum(sizes) if scenario.by_world else sizes)]) * PER_WORLD
    populations = {str(name): int(size) for name, size in enumerate(np.diff(edges))}
    held, widths = [], []
    for _ in range(runs):
        rates = np.concatenate([_invalid_rates(part, rng) for part in scenario.parts])
        valid = rng.random(len(rates) * PER_WORLD) >= np.repeat(rates, PER_WORLD)
        starts = zip(populations.values(), edges, strict=False)
        sample = np.concatenate(
            [at + rng.choice(size, scenario.per_stratum, replace=False) for size, at in starts]
        )
        (share,) = weighted_shares(
            [name for name in populations for _ in range(scenario.per_stratum)],
            (sample // PER_WORLD).tolist(),
            [valid[sample]],
            populations=populations,
            cluster_sizes=[PER_WORLD] * len(rates),
        )
        estimates = share.clustered.estimate, proportion(int(valid[sample].sum()), len(sample))
        held.append([_holds(each, float(truth)) for each in estimates for truth in (valid.mean(), long_run)])
        widths.append(2 * share.clustered.half_width(len(sample)))
    ours, ours_long, plain, plain_long = np.mean(held, axis=0).tolist()
    return Coverage(ours, ours_long, plain, plain_long, statistics.median(widths))


def _invalid_rates(part: Part, rng: np.random.Generator) -> np.ndarray:
    rates = rng.beta(part.invalid * part.alike, (1 - part.invalid) * part.alike, part.worlds)
    return np.where(rng.random(part.worlds) < part.wrong, 1.0, rates)


def _holds(estimate: Estimate, truth: float) -> bool:
    return (estimate.low or 0) <= truth <= (estimate.high or 0)


@click.command(help=__doc__)
@click.option("--runs", default=2000, type=click.IntRange(100))
@click.option("--seed", default=0, type=click.IntRange(0))
def main(runs: int, seed: int) -> None:
    click.echo("| Scenario | Dataset | Long run | Plain: dataset | Plain: long run | Median width |")
    click.echo("|---" * 6 + "|")
    lowest = 1.0
    for scenario in SCENARIOS:
        found = simulate(scenario, runs=runs, seed=seed)
        lowest = min(lowest, found.dataset)
        click.echo(f"| {scenario.name} | {' | '.join(f'{value:.1%}' for value in vars(found).values())} |")
    sys.exit(lowest < 0.95 - 2 * math.sqrt(0.95 * 0.05 / runs))


if __name__ == "__main__":
    main()
