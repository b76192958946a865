"""`pixelproof replay`"""

import click

from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.world_options import (
    Evidence,
    describe_failures,
    difficulty_option,
    find_world,
    seed_option,
    trust_option,
)
from pixelproof.engine.replay import DEFAULT_SCENES, Replay
from pixelproof.engine.replay import replay as replay_world
from pixelproof.engine.results import to_json


@click.command()
@click.argument("world")
@click.option("--scenes", type=int, default=DEFAULT_SCENES, show_default=True)
@seed_option
@difficulty_option
@trust_option
@prints_result
def replay(world: str, scenes: int, seed: int | None, difficulty: int | None, trust: bool) -> Result:
    """Check that the two programs of WORLD, an id or a folder, agree on fresh scenes."""
    source = find_world(world)
    with progress_bar(f"Replaying {source.id}") as progress:
        result = replay_world(
            source, scenes=scenes, seed=seed, difficulty=difficulty, trust=trust, progress=progress
        )
    return show_replay(result)


def show_replay(result: Replay) -> Result:
    data = to_json(result)
    data |= data.pop("provenance") | {"failures": Evidence(result.provenance.world).save(result.failures)}
    summary = (
        f"{result.provenance.world} {'passed' if result.passed else 'FAILED'}: of {result.scenes} scenes, "
        f"{result.agreed} agreed, {result.quarantined} quarantined, {result.failed} failed "
        f"(--seed {result.seed}, isolation {result.provenance.isolation})."
    )
    return Result(data, "\n".join([summary, *describe_failures(data["failures"])]), 0 if result.passed else 1)
