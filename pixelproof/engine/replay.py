"""Replay: the agreement check on many fresh scenes."""

from dataclasses import dataclass

from pixelproof.engine import seeds
from pixelproof.engine.meter import Meter
from pixelproof.engine.results import Failure, Progress, Provenance, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.seeds import DEFAULT_SCENES
from pixelproof.engine.source import WorldSource
from pixelproof.engine.trials import MAX_QUARANTINED, open_bench

_KEPT_FAILURES = 10


@dataclass(frozen=True)
class Replay:
    passed: bool
    seed: int  # the same seed replays the same scenes
    first_seed: int  # of those scenes, which are consecutive
    difficulty: int | None
    scenes: int
    agreed: int
    quarantined: int
    failed: int  # the three counts fall short of `scenes` only where the world could not go on
    failures: tuple[Failure, ...]  # the first few
    provenance: Provenance


def replay(
    source: WorldSource,
    *,
    scenes: int = DEFAULT_SCENES,
    seed: int | None = None,
    difficulty: int | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Replay:
    """A broken world gives a result that has not passed; only bad input raises."""
    seeds.require_count(scenes)
    seed = seeds.random_seed() if seed is None else seed
    first = seeds.first_seed("replay", seed)
    runner = Runner(source, trust=trust, meter=Meter(progress, scenes), difficulty=difficulty)
    agreed = quarantined = failed = 0
    failures: list[Failure] = []
    try:
        with open_bench(runner, scenes) as bench:
            for start in range(0, scenes, bench.batch_size):
                for trial in bench.run(range(first, first + scenes)[start : start + bench.batch_size]):
                    agreed += trial.agreed
                    quarantined += trial.quarantined
                    if not (trial.agreed or trial.quarantined):
                        failed += 1
                        if failed <= _KEPT_FAILURES:
                            failures.append(trial.failure())
    except WorldError as error:
        failures.insert(0, error.failure)
    if quarantined > MAX_QUARANTINED * scenes:
        message = f"{quarantined} of {scenes} scenes are quarantined; at most a quarter may be."
        failures.append(Failure("quarantine", message))
    return Replay(
        passed=not failures,
        seed=seed,
        first_seed=first,
        difficulty=runner.difficulty,
        scenes=scenes,
        agreed=agreed,
        quarantined=quarantined,
        failed=failed,
        failures=tuple(failures),
        provenance=runner.provenance,
    )
