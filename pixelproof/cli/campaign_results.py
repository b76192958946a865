"""`pixelproof campaign status`, `report`, `study`, `import` and `profiles`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.apps.campaigns.params import CampaignStudy
from pixelproof.cli.database import open_database
from pixelproof.cli.declared import takes, working
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.cli.world_options import trust_option

if TYPE_CHECKING:
    from pixelproof.apps.campaigns.models import Loop


def status_of(loop: "Loop") -> Result:
    from pixelproof.apps.campaigns.services.status import Status

    found = Status(loop)
    return Result(found.as_json(), str(found))


@click.command()
@click.argument("name")
@prints_result
def status(name: str) -> Result:
    """Where a campaign stands, and each of its episodes."""
    open_database()
    from pixelproof.apps.campaigns.services.setup import get_loop
    from pixelproof.apps.campaigns.services.status import Status, describe

    found = Status(get_loop(name=name))
    return Result(found.as_json(), "\n".join([*map(describe, found.episodes), str(found)]))


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--by",
    type=click.Choice(["campaign", "agent", "experiment", "profile"]),
    default="campaign",
    show_default=True,
    help="What each row stands for.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the CSV file and the charts.",
)
@prints_result
def report(names: tuple[str, ...], by: str, out: Path | None) -> Result:
    """Compare the campaigns with these NAMES, or all of them."""
    open_database()
    from pixelproof.apps.campaigns.models import Loop
    from pixelproof.apps.campaigns.services import reports
    from pixelproof.apps.campaigns.services.setup import get_loop
    from pixelproof.formats.spreadsheet import write_csv

    loops = (
        Loop.objects.filter(pk__in=[get_loop(name=name).pk for name in names])
        if names
        else Loop.objects.all()
    )
    comparison = reports.compare(loops=loops, by=by)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        write_csv(out / "campaigns.csv", comparison.csv_rows())
        for name in reports.CHARTS:
            if svg := reports.chart(comparison, name):
                (out / f"{name}.svg").write_text(svg, encoding="utf-8")
    return Result(comparison.as_json(), str(comparison))


@click.command()
@takes(CampaignStudy)
@click.option(
    "--campaign",
    "names",
    multiple=True,
    required=True,
    help="A campaign whose worlds are reviewed. Repeatable.",
)
@click.option("--reviewers", metavar="A,B", required=True, help="Their names. Each gets a link.")
@trust_option
def study(given: dict[str, Any], *, names: tuple[str, ...], reviewers: str, trust: bool) -> Result:
    """Draw instances from the campaigns' worlds, and open a study on them, grouped by experiment."""
    open_database()
    from django.conf import settings

    from pixelproof.apps.campaigns.services.studies import open_study
    from pixelproof.apps.catalog.services.worlds import get_campaign

    campaigns = [get_campaign(name=name).pk for name in names]
    params = CampaignStudy.of(given | {"campaigns": campaigns, "reviewers": [reviewers]})
    with working(params, "Generating instances") as progress:
        opened = open_study(params, trust=trust, progress=progress)
    invited = [
        {"name": each.name, "invite_url": settings.PUBLIC_URL + each.invite_path, "token": each.token}
        for each in opened.study.reviewers.all()
    ]
    data = {
        "study": params.slug,
        "items": opened.study.item_count,
        "reviewers": invited,
        "shortfalls": opened.shortfalls,
        "left_out": list(opened.left_out),
    }
    return Result(
        data, "\n".join([str(opened), *(f"  {each['name']}: {each['invite_url']}" for each in invited)])
    )


@click.command("import")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--name", default="", help="Default: its campaign_id.")
@click.option("--experiment", default="", help="Reports and studies group by it. Default: Imported.")
@trust_option
@prints_result
def import_(folder: Path, name: str, experiment: str, trust: bool) -> Result:
    """Take in a campaign that the method's published runner left in FOLDER, and verify its worlds again."""
    open_database()
    from pixelproof.apps.campaigns.services.importing import import_campaign
    from pixelproof.apps.campaigns.services.status import Status, describe

    with progress_bar("Verifying worlds") as progress:
        done = import_campaign(path=folder, name=name, experiment=experiment, trust=trust, progress=progress)
    found, lines = Status(done.loop), [describe(episode) for episode in done.lost]
    lost = [{"episode": each.number, "result": each.result, "reason": each.reason} for each in done.lost]
    if lines:
        lines.insert(0, "Its runner accepted these worlds, and they are refused here:")
    return Result(found.as_json() | {"refused_here": lost}, "\n".join([str(found), *lines]))


@click.command()
@prints_result
def profiles() -> Result:
    """List the profiles that a campaign can name."""
    open_database()
    from pixelproof.apps.campaigns.services.profiles import every_profile

    found = every_profile()
    return Result([asdict(each) for each in found], "\n".join(f"{each.id:<22}{each.title}" for each in found))


COMMANDS = [status, report, study, import_, profiles]
