"""The simulated agents' episodes behind the worlds: one for each, and a failed one for every eighth."""

import random
from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchmarks.scale.inserting import insert
from benchmarks.scale.worlds import Sketch
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.apps.campaigns.models import Dossier, Episode, Loop, Step

_STEPS = 200  # of the first episode, whose page is opened
_SETTINGS = {
    "name": "simulated",
    "steering": "profile",
    "profile": "tracing",
    "agent_seconds": 21_600,
    "episode_seconds": 1200,
    "agent": {"kind": "command", "command": ["simulated"]},
}


def store_episodes(worlds: list[Sketch], rng: random.Random) -> None:
    profiles = {world.campaign: world.profile for world in worlds}
    loops = ({"campaign_id": pk, "profile": profile} for pk, profile in profiles.items())
    insert(
        Loop, loops, settings=parse_campaign(_SETTINGS).to_dict(), steering="profile", stop_reason="budget"
    )
    episodes = [{"id": pk} | row for pk, row in enumerate(_episodes(worlds, rng), 1)]
    insert(Episode, episodes, stage="done", limit=1200, input_tokens=400_000, output_tokens=20_000, cost=0.9)
    insert(Dossier, ({"episode_id": row["id"]} for row in episodes))
    steps = ({"seconds": at} for at in range(_STEPS))
    insert(Step, steps, episode_id=1, kind="message", text="A simulated step. " * 10)


def _episodes(worlds: list[Sketch], rng: random.Random) -> Iterator[dict[str, Any]]:
    numbers: Counter[int] = Counter()
    for at, world in enumerate(worlds, 1):
        for accepted in (True, False) if at % 8 == 0 else (True,):
            numbers[world.campaign] += 1
            yield {
                "loop_id": world.campaign,
                "number": numbers[world.campaign],
                "result": "accepted" if accepted else "failed",
                "failed_checks": "" if accepted else "agreement",
                "version_id": world.id if accepted else None,
                "agent_seconds": rng.uniform(100, 550),
                "inverse_failed": rng.random() < 0.3,
            }
