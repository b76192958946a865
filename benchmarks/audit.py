"""Runs the label audit's rule and the targeting policy with simulated reviewers and simulated models.

    python -m benchmarks.audit [--seeds 20]

200 worlds of four answers, 10 with two swapped, and reviewers who are 90% right. The targets, on the median:
all 10 are found with at most half the reviews of random sampling, and at most a tenth given three models'
answers on five instances a world, with under one false suspect a run. It exits with 1 if one is missed.
"""

import argparse
import sys
from dataclasses import replace
from math import inf
from statistics import mean, median

from benchmarks.simulated_audit import Run, Scenario, simulate
from review.study_params import REVEAL_BATCH

RANDOM, ALONE, MODELS = "Random sampling", "Targeted", "Targeted, three models"
TARGETS = {ALONE: 0.5, MODELS: 0.1}
_WITH_MODELS = Scenario(models=3)
SCENARIOS = {
    RANDOM: Scenario(targeted=False),
    ALONE: Scenario(),
    MODELS: _WITH_MODELS,
    "Models: five instances at random": replace(_WITH_MODELS, model_classes_covered=False),
    "Models: all three answer alike": replace(_WITH_MODELS, correlated=1),
    "Models: a shared bias in 40 right worlds": replace(_WITH_MODELS, biased_worlds=40),
    "Models; reviewers 70% right": replace(_WITH_MODELS, accuracy=0.7),
    f"Models; reveals in batches of {REVEAL_BATCH}": replace(_WITH_MODELS, reveal_batch=REVEAL_BATCH),
    f"Models; reviewers adapt, batches of {REVEAL_BATCH}": replace(
        _WITH_MODELS, reveal_batch=REVEAL_BATCH, adapting=0.5
    ),
    "Models; reviewers adapt, reveals at once": replace(_WITH_MODELS, reveal_batch=1, adapting=0.5),
}
COLUMNS = (
    "Scenario",
    "Reviews to find all 10",
    "Of random",
    "Runs that find all",
    "Stops unaided at",
    "Found",
    "False suspects",
    "Wrong but confirmed",
    "Left open",
)


def row(name: str, runs: list[Run], baseline: float) -> list[str]:
    """Reviews are medians, and the numbers of worlds are means at the end of a run."""
    needed = median(run.reviews_to_find_all for run in runs)
    ends = zip(*((r.found, r.false_suspects, r.wrongly_confirmed, r.still_open) for r in runs), strict=True)
    return [
        name,
        *([f"{needed:,.0f}", f"{needed / baseline:.3f}"] if needed < inf else ["never", "-"]),
        f"{sum(run.reviews_to_find_all < inf for run in runs)} of {len(runs)}",
        f"{median(run.reviews for run in runs):,.0f}" if SCENARIOS[name].targeted else "-",
        *(f"{mean(counts):.2f}" for counts in ends),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(parser.parse_args().seeds)
    print("Reviewers and models are simulated.\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    baseline, missed = inf, []
    for name, scenario in SCENARIOS.items():
        runs = [simulate(scenario, seed=seed) for seed in seeds]
        needed = median(run.reviews_to_find_all for run in runs)
        baseline = needed if name == RANDOM else baseline
        print(f"| {' | '.join(row(name, runs, baseline))} |", flush=True)
        if name in TARGETS and (
            needed > TARGETS[name] * baseline or mean(run.false_suspects for run in runs) >= 1
        ):
            missed.append(name)
    print(f"\nMissed: {'; '.join(missed)}." if missed else "\nThe targets are met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
