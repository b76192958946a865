"""Takes in a campaign that the method's published runner ran. Its verdicts on worlds are not trusted."""

import re
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from pixelproof.apps.campaigns.models import Dossier, Episode, Loop
from pixelproof.apps.campaigns.services.episodes import finish, store
from pixelproof.apps.campaigns.services.heartbeat import Heartbeat
from pixelproof.apps.campaigns.services.running import alone
from pixelproof.apps.catalog.services.admission import check_open
from pixelproof.apps.catalog.services.library import sync_library
from pixelproof.apps.catalog.services.worlds import open_campaign
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine.source import WorldSource
from pixelproof.errors import ConflictError, InputError
from pixelproof.formats.campaign_folder import CampaignFolder, EpisodeRecord, read_campaign_folder

_REFUSALS = {
    "infra-fail": (Episode.Result.PROVIDER_ERROR, "Its runner or its provider failed."),
    "budget-incomplete": (Episode.Result.EMPTY, "It ran out of time without a world."),
}


@dataclass(frozen=True)
class Imported:
    loop: Loop
    lost: list[Episode]  # accepted there, and not here


def import_campaign(
    *, path: Path, name: str = "", experiment: str = "", trust: bool = False, progress: Progress = no_progress
) -> Imported:
    """The same folder again adds only what is new, or finishes an import that was cut short."""
    folder = read_campaign_folder(path)
    name = name or folder.name
    check_open(campaign_name=name)
    if len(experiment) > 200 or not experiment.isprintable():
        raise InputError("An experiment's name has up to 200 printable characters.")
    episodes = [_episode(record) for record in folder.episodes]
    sync_library()
    with alone(name):
        loop = _store(folder, name, experiment, episodes)
        waiting = list(loop.episodes.exclude(stage=Episode.Stage.DONE).order_by("number"))
        for done, episode in enumerate(waiting):
            pulse = Heartbeat(loop, lambda *_, done=done: progress(done, len(waiting)))
            finish(episode=episode, setup=None, trust=trust, pulse=pulse)
    claimed = {record.number for record in folder.episodes if record.accepted}
    refused = loop.episodes.filter(version=None).order_by("number")
    return Imported(loop, [episode for episode in refused if episode.number in claimed])


@transaction.atomic
def _store(folder: CampaignFolder, name: str, experiment: str, episodes: list[Episode]) -> Loop:
    campaign = open_campaign(name=name)
    loop = Loop.objects.filter(campaign=campaign).first()
    known = dict(loop.episodes.values_list("number", "imported_as")) if loop else {}
    other = any(known.get(each.number, each.imported_as) != each.imported_as for each in episodes)
    if other or (not loop.imported if loop else campaign.worlds.exists()):
        raise ConflictError(f"There is already another campaign named {name}. Give this one a --name.")
    agent = [folder.adapter, folder.model, folder.effort and f"({folder.effort})"]
    campaign.agent = " ".join(filter(None, agent))[:200]
    campaign.experiment = experiment or campaign.experiment or "Imported"
    campaign.save()
    loop = loop or Loop(campaign=campaign, stop_reason="imported", profile=folder.profile[:200])
    loop.stop_detail = folder.stop_reason and f"Its runner's last word: {folder.stop_reason}."
    loop.save()
    for episode in episodes:
        if episode.number not in known:
            episode.loop = loop
            store(episode)
    return loop


def _episode(record: EpisodeRecord) -> Episode:
    episode = Episode(
        number=record.number,
        imported_as=record.candidate,
        agent_seconds=record.agent_seconds,
        stage=Episode.Stage.DONE,
    )
    episode.dossier = Dossier()
    unreadable = "Its world is not in the folder."
    if record.world:
        try:
            source = WorldSource.from_folder(record.world)
            episode.candidate, episode.dossier.files = (
                re.sub(r"^episode-\d+__(?=.)", "", source.id),
                source.files,
            )
        except InputError as error:
            unreadable = str(error)
    if not record.accepted:
        refused = (
            Episode.Result.FAILED,
            f"Its runner did not accept it ({record.disposition or 'no reason'}).",
        )
        episode.result, episode.reason = _REFUSALS.get(record.disposition, refused)
    elif episode.dossier.files:
        episode.stage = Episode.Stage.SUBMITTED
    else:
        episode.result, episode.reason = Episode.Result.INVALID, unreadable
    return episode
