"""`pixelproof campaign ...`: running and stopping. `campaign_results` has the rest."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pixelproof.cli import campaign_results
from pixelproof.cli.catalogue import DEFAULT_CAMPAIGN, world_with
from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar, say
from pixelproof.cli.world_options import trust_option
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError

if TYPE_CHECKING:
    from pixelproof.agents.spec import CampaignSpec

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_STOP_NOW_SECONDS = 30


@click.group(commands=campaign_results.COMMANDS)
def campaign() -> None:
    """Have a coding agent write worlds, episode by episode."""


@campaign.command()
@click.argument("file", type=_FILE)
@click.option("--background", is_flag=True, help="Queue it for the workers, and return at once.")
@trust_option
@prints_result
def run(file: Path, background: bool, trust: bool) -> Result:
    """Run the campaign in FILE until it stops. Run it again to resume; Ctrl-C stops it now."""
    if background and trust:
        raise InputError("--trust is not passed on to workers. Leave out one of --background and --trust.")
    spec = _read(file, add_folders=True, trust=trust)
    from pixelproof.apps.campaigns.services import running
    from pixelproof.apps.campaigns.services.status import describe

    if background:
        return campaign_results.status_of(running.start(spec=spec))
    with progress_bar(spec.name) as progress, _stoppable(progress) as stoppable:
        loop = running.run_here(
            spec=spec,
            trust=trust,
            progress=stoppable,
            on_episode=lambda episode: say(describe(episode)),
        )
    return campaign_results.status_of(loop)


@campaign.command()
@click.argument("name")
@click.option("--now", is_flag=True, help="End the agent at once. Default: after this episode.")
@prints_result
def stop(name: str, now: bool) -> Result:
    """Stop a campaign, whichever process or machine runs it."""
    open_database()
    from pixelproof.apps.campaigns.services import running
    from pixelproof.apps.campaigns.services.setup import get_loop

    loop, deadline = running.stop(loop=get_loop(name=name), now=now), time.monotonic() + _STOP_NOW_SECONDS
    while now and not loop.stop_reason and time.monotonic() < deadline:
        time.sleep(0.2)
        loop.refresh_from_db()
    return campaign_results.status_of(loop)


@campaign.command()
@click.argument("file", type=_FILE)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write the workspace here.")
@prints_result
def preview(file: Path, out: Path | None) -> Result:
    """Show what the next episode's agent would be given. No agent is run and no model is called."""
    if out and out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty.")
    spec = _read(file, add_folders=False)
    from pixelproof.apps.campaigns.services import briefing, setup
    from review.services.log import COMMAND_LINE

    shown = briefing.preview(setup=setup.check(spec=spec), actor=COMMAND_LINE)
    if out:
        for path, data in shown.files.items():
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            (out / path).write_bytes(data)
    return Result(shown.as_json(), str(shown))


def _read(file: Path, *, add_folders: bool, trust: bool = False) -> "CampaignSpec":
    """A starting world that is given as a folder is named by its id in the catalogue from here on."""
    open_database()
    from pixelproof.apps.campaigns.services.profiles import spec_in
    from pixelproof.apps.catalog.services.admission import admit
    from pixelproof.apps.catalog.services.worlds import open_campaign

    def catalogued(name: str) -> str:
        if "/" not in name:
            return name
        source = WorldSource.from_folder(Path(name).expanduser())
        if (world := world_with(source)) or not add_folders:
            return world.slug if world else name
        home = open_campaign(name=DEFAULT_CAMPAIGN)
        admission = admit(source=source, campaign=home, allow_duplicate=True, trust=trust)
        if not admission.world:
            raise InputError(f"The starting world {name} failed its checks.\n{admission.reason}")
        return admission.world.slug

    spec = spec_in(file)
    return replace(spec, starting_worlds=tuple(map(catalogued, spec.starting_worlds)))


@contextmanager
def _stoppable(progress: Callable[[int, int], None]) -> Iterator[Callable[[int, int], None]]:
    """The first signal is a request to stop now, so that the episode is put on record. A second is not caught."""
    from pixelproof.apps.jobs.registry import JobStopped

    asked = threading.Event()

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def ask(*_: object) -> None:
        asked.set()
        restore()

    def report(done: int, total: int) -> None:
        if asked.is_set():
            raise JobStopped
        progress(done, total)

    usual = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield report
    finally:
        restore()
