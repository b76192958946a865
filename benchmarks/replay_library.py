"""Replays the built-in worlds, or those named, at every difficulty.

Exits 1 on any disagreement, or if 5% of the scenes at some level are quarantined.
"""

import click

from pixelproof.engine.library import builtin_worlds
from pixelproof.engine.replay import Replay, replay
from pixelproof.engine.seeds import DEFAULT_SCENES, random_seed

MAX_QUARANTINED = 0.05  # stricter than for other people's worlds


def meets_the_bar(result: Replay) -> bool:
    return result.passed and result.quarantined < MAX_QUARANTINED * result.scenes


@click.command(help=__doc__)
@click.argument("ids", nargs=-1, metavar="[WORLD]...")
@click.option("--scenes", default=DEFAULT_SCENES, type=click.IntRange(1), help="Scenes at each level.")
@click.option("--seed", default=random_seed, type=click.IntRange(0), help="Repeats an earlier run.")
def main(ids: tuple[str, ...], scenes: int, seed: int) -> None:
    library = {world.id: world for world in builtin_worlds()}
    if unknown := sorted(set(ids) - library.keys()):
        raise click.UsageError(f"Not in the library: {', '.join(unknown)}.")
    click.echo(f"{'world':32} level  agreed  quarantined  failed")
    verdicts = []
    for world in (library[world_id] for world_id in ids or library):
        for level in world.settings.difficulties:
            result = replay(world, scenes=scenes, seed=seed, difficulty=level)
            verdicts.append(meets_the_bar(result))
            counts = f"{level:5} {result.agreed:7} {result.quarantined:12} {result.failed:7}"
            click.echo(f"{world.id:32} {counts}  {'pass' if verdicts[-1] else 'FAIL'}")
            for failure in result.failures:
                click.echo(f"    scene {failure.seed}: {failure.message}")
    click.echo(f"\n{sum(verdicts)} of {len(verdicts)} replays passed (--scenes {scenes} --seed {seed}).")
    raise SystemExit(int(not all(verdicts)))


if __name__ == "__main__":
    main()
