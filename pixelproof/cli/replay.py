"""`pixelproof replay`"""

from typing import Any

import click

from pixelproof.apps.catalog.world_params import ReplayFresh
from pixelproof.cli.catalogue import history_of
from pixelproof.cli.declared import takes
from pixelproof.cli.output import Result, progress_bar
from pixelproof.cli.replay_catalogued import replay_campaign, replay_stored
from pixelproof.cli.world_options import Evidence, describe_failures, find_world, trust_option
from pixelproof.engine.replay import Replay
from pixelproof.engine.replay import replay as replay_world
from pixelproof.engine.results import to_json
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError


@click.command()
@click.argument("world", required=False)
@click.option("--campaign", help="Replay every world of this campaign, in place of WORLD.")
@takes(ReplayFresh)
@click.option("--stored", is_flag=True, help="Re-render stored instances; report any changed pixel or label.")
@click.option("--dataset", help="With --stored: only this dataset's instances.")
@trust_option
def replay(
    options: dict[str, Any],
    *,
    world: str | None,
    campaign: str | None,
    stored: bool,
    dataset: str | None,
    trust: bool,
) -> Result:
    """Check that the two programs of WORLD, an id or a folder, agree on fresh scenes."""
    if (world is None) == (campaign is None):
        raise InputError("Name either a WORLD or a --campaign.")
    if stored and options:
        raise InputError(f"--{next(iter(options))} is for fresh scenes, so it cannot go with --stored.")
    if dataset is not None and not stored:
        raise InputError("--dataset needs --stored.")
    if stored:
        return replay_stored(world=world, campaign=campaign, dataset=dataset, trust=trust)

    def run(source: WorldSource) -> Result:
        with progress_bar(f"Replaying {source.id}") as progress:
            if version := history_of(source):
                from pixelproof.apps.catalog.services.replays import replay_version

                return show_replay(
                    replay_version(version=version, trust=trust, progress=progress, **options)[1]
                )
            return show_replay(replay_world(source, trust=trust, progress=progress, **options))

    return run(find_world(world)) if world is not None else replay_campaign(str(campaign), run=run)


def show_replay(result: Replay) -> Result:
    data = to_json(result)
    data |= data.pop("provenance") | {"failures": Evidence(result.provenance.world).save(result.failures)}
    left = result.scenes - result.agreed - result.quarantined - result.failed
    summary = (
        f"{result.provenance.world} {'passed' if result.passed else 'FAILED'}: of {result.scenes} scenes, "
        f"{result.agreed} agreed, {result.quarantined} quarantined, {result.failed} failed"
        f"{f', {left} not reached' if left else ''} "
        f"(--seed {result.seed}, isolation {result.provenance.isolation})."
    )
    return Result(data, "\n".join([summary, *describe_failures(data["failures"])]), 0 if result.passed else 1)
