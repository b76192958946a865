"""The forms of `pixelproof replay` that need the catalogue: a whole campaign, and stored instances."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pixelproof.cli.catalogue import world_with
from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, progress_bar
from pixelproof.cli.world_options import find_world
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from pixelproof.apps.catalog.models import Dataset, World, WorldVersion


def replay_campaign(name: str, *, run: Callable[[WorldSource], Result]) -> Result:
    worlds = _worlds_of(name)
    from pixelproof.apps.catalog.services.worlds import source_of

    return _for_each(name, list(worlds), lambda version: run(source_of(version)))


def replay_stored(*, world: str | None, campaign: str | None, dataset: str | None, trust: bool) -> Result:
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.rerenders import with_instances
    from pixelproof.apps.catalog.services.worlds import current_version

    within = None if dataset is None else get_dataset(name=dataset)
    if campaign is not None:
        worlds = list(with_instances(worlds=_worlds_of(campaign), dataset=within))
        return _for_each(campaign, worlds, lambda version: _rerender(version, within, trust=trust))
    if not (found := world_with(find_world(str(world)))):
        raise InputError(
            f"{world} is not in the catalogue as it stands. Add it with `pixelproof worlds add`."
        )
    return _rerender(current_version(found), within, trust=trust)


def _worlds_of(campaign: str) -> "QuerySet[World]":
    open_database()
    from pixelproof.apps.catalog.services.library import sync_library
    from pixelproof.apps.catalog.services.worlds import get_campaign

    sync_library()
    return get_campaign(name=campaign).worlds.all()


def _for_each(campaign: str, worlds: Sequence["World"], run: Callable[["WorldVersion"], Result]) -> Result:
    """A world that cannot be replayed as asked is named and does not pass, and the rest go on."""
    from pixelproof.apps.catalog.services.worlds import current_version

    results, skipped = [], []
    with progress_bar(campaign) as progress:
        for done, world in enumerate(worlds):
            progress(done, len(worlds))
            try:
                results.append(run(current_version(world)))
            except InputError as error:
                skipped.append({"world": world.slug, "reason": str(error)})
    if not results:
        raise InputError(skipped[0]["reason"] if skipped else f"The campaign {campaign} has no worlds.")
    passed = sum(not result.exit_code for result in results)
    data = {
        "passed": passed == len(worlds),
        "campaign": campaign,
        "replays": [result.data for result in results],
        "skipped": skipped,
    }
    lines = [result.text for result in results] + [f"Not replayed: {each['reason']}" for each in skipped]
    lines.append(f"\n{campaign}: {passed} of {len(worlds)} worlds passed.")
    return Result(data, "\n".join(lines), exit_code=0 if data["passed"] else 1)


def _rerender(version: "WorldVersion", dataset: "Dataset | None", *, trust: bool) -> Result:
    from pixelproof.apps.catalog.services.rerenders import rerender_version

    with progress_bar(f"Re-rendering {version.world}") as progress:
        replay = rerender_version(version=version, dataset=dataset, trust=trust, progress=progress)
    changes = [
        {"instance": key, "dataset": home, "seed": seed, "message": message}
        for key, home, seed, message in replay.failures.values_list(
            "instance__key", "instance__dataset__name", "seed", "message"
        )
    ]
    data = {
        "passed": replay.passed,
        "seed": None,
        "scenes": replay.scenes,
        "agreed": replay.agreed,
        "quarantined": 0,
        "failed": replay.failed,
        "world": version.world.slug,
        "digest": version.digest,
        "isolation": replay.isolation,
        "changes": changes,
    }
    lines = [f"{version.world} {'passed' if replay.passed else 'FAILED'}. {replay.summary}"]
    lines += [f"  {change['instance'] or version.world}: {change['message']}" for change in changes]
    return Result(data, "\n".join(lines), exit_code=0 if replay.passed else 1)
