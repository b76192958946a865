"""`pixelproof generate`"""

from typing import TYPE_CHECKING, Any

import click

from pixelproof.apps.catalog.world_params import Generate
from pixelproof.cli.catalogue import DEFAULT_CAMPAIGN, world_with
from pixelproof.cli.database import open_database
from pixelproof.cli.declared import takes, working
from pixelproof.cli.output import Result, progress_bar, say
from pixelproof.cli.world_options import find_world, trust_option

if TYPE_CHECKING:
    from pixelproof.apps.catalog.models import World


@click.command()
@takes(Generate)
@click.option("--world", "names", multiple=True, help="An id or a folder. Default: every built-in world.")
@click.option("--campaign", "campaigns", multiple=True, help="Use every world of this campaign.")
@trust_option
def generate(
    given: dict[str, Any], *, names: tuple[str, ...], campaigns: tuple[str, ...], trust: bool
) -> Result:
    """Fill DATASET with scenes on which a world's two programs agree. Run it again to resume or extend."""
    params = Generate.of(given)
    dataset = params.name
    open_database()
    from pixelproof.apps.catalog.models import Instance
    from pixelproof.apps.catalog.services.datasets import check_dataset_name
    from pixelproof.apps.catalog.services.generation import generate_dataset
    from pixelproof.apps.catalog.services.library import sync_library
    from pixelproof.apps.catalog.services.worlds import get_campaign

    check_dataset_name(dataset)
    library = sync_library()
    worlds = [world for name in campaigns for world in get_campaign(name=name).worlds.all()]
    if refusals := _gather(names, into=worlds, trust=trust):
        held = Instance.objects.filter(dataset__name=dataset).count()
        data = {"dataset": dataset, "instances": held, "added": 0, "unfit": {}, "shortfalls": refusals}
        return Result(data, "\n".join([*refusals, "Nothing was generated."]), exit_code=1)
    params = params.but(worlds=[each.slug for each in (worlds if names or campaigns else library)])
    with working(params, f"Generating {dataset}") as progress:
        made = generate_dataset(params, trust=trust, progress=progress)
    return Result(vars(made) | {"dataset": dataset}, made.summary, exit_code=1 if made.shortfalls else 0)


def _gather(names: tuple[str, ...], *, into: list["World"], trust: bool) -> list[str]:
    """A folder that the catalogue does not know is checked and added. Returns why any were refused."""
    from pixelproof.apps.catalog.services.admission import admit
    from pixelproof.apps.catalog.services.worlds import open_campaign

    refusals = []
    for source in [find_world(name) for name in names]:
        if not (world := world_with(source)):
            with progress_bar(f"Verifying {source.id}") as progress:
                admission = admit(
                    source=source,
                    campaign=open_campaign(name=DEFAULT_CAMPAIGN),
                    revise=True,
                    spare=[each.pk for each in into],
                    allow_duplicate=True,
                    trust=trust,
                    progress=progress,
                )
            if not (world := admission.world):
                refusals.append(f"{source.id} failed its checks.\n{admission.reason}")
                continue
            say(f"Catalogued {world} in the campaign {DEFAULT_CAMPAIGN}.")
        into.append(world)
    return refusals
