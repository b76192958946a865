"""Fixtures and small records for the tests of campaigns."""

from functools import partial

import pytest

from pixelproof.apps.campaigns.models import Dossier, Loop
from pixelproof.apps.campaigns.services import episodes, setup
from pixelproof.apps.campaigns.services.profiles import spec_of
from pixelproof.apps.catalog.models import Pattern, Replay
from pixelproof.engine.sandbox import confine
from tests.support.samples import asking, catalogue
from tests.support.scripted import campaign_table, campaign_toml

RUN = {"isolation": "landlock", "libraries": {}}


@pytest.fixture(autouse=True)
def no_library(db, monkeypatch):
    """Drawing every built-in world to compare with takes seconds, and the catalogue's own tests cover it."""
    if not confine.available():
        pytest.skip("Agents run only where there is a sandbox.")
    monkeypatch.setattr("pixelproof.apps.catalog.services.library.builtin_worlds", list)


@pytest.fixture
def few_scenes(monkeypatch):
    """In replays, and in the measuring of patterns."""
    monkeypatch.setattr(episodes, "replay_version", partial(episodes.replay_version, scenes=4))
    monkeypatch.setattr("pixelproof.engine.pattern._SEEDS", (101,))


@pytest.fixture
def campaign_file(tmp_path):
    def write(*behaviours, salt="salt", **keys):
        path = tmp_path / f"{keys.get('name', 'scripted')}.toml"
        path.write_text(campaign_toml(*behaviours, salt=salt, **keys))
        return path

    return write


def results(name="scripted"):
    episodes = Loop.objects.get(campaign__name=name).episodes.order_by("number")
    return list(episodes.values_list("result", flat=True))


def task_of(episode):
    return dict(episode.dossier.given)["TASK.md"]


def make_loop(name="made", stop_reason="budget", **keys):
    """A campaign's record, without running anything."""
    table = campaign_table("nothing", name=name, salt="salt", **{"max_episodes": None} | keys)
    loop = setup.save(setup=setup.check(spec=spec_of(table)))
    loop.stop_reason = stop_reason
    loop.save()
    return loop


def make_episode(loop, result="accepted", seconds=600, *, pattern=None, replay=None, **fields):
    number, version = loop.episodes.count() + 1, None
    if result == "accepted":
        slug = f"world-{loop.pk}-{number}"
        version = catalogue(slug, loop.campaign.name, prompts=asking(f"Which side, in {slug}?")).current
    if pattern:
        extent, shape = pattern.split()
        Pattern.objects.create(version=version, extent=extent, shape=shape, complete=True, stable=True, **RUN)
    if replay is not None:
        counts = {"scenes": 1, "agreed": replay, "quarantined": 0, "failed": not replay}
        Replay.objects.create(version=version, mode="fresh", passed=replay, **counts, **RUN)
    episode = loop.episodes.create(
        number=number, stage="done", result=result, agent_seconds=seconds, version=version, **fields
    )
    Dossier.objects.create(episode=episode)
    return episode
