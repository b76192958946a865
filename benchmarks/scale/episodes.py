"""Simulated episodes: one that was accepted for each world, and one that failed for every eighth."""

import random

from benchmarks.scale.inserting import insert
from benchmarks.scale.worlds import Sketch
from pixelproof.apps.campaigns.models import Dossier, Episode, Loop, Step
from pixelproof.apps.evaluations.services.hardness import default_panel
from pixelproof.engine.footprint import EXTENTS, SHAPES

_STEERINGS = ("profile", "spatial", "feedback")


def store_episodes(worlds: list[Sketch], rng: random.Random) -> None:
    campaigns = {world.campaign: _STEERINGS[world.campaign % 3] for world in worlds}
    settings = {"name": "simulated", "agent": {"command": ["simulated"]}, "agent_seconds": 21600}
    rows = ({"campaign_id": pk, "steering": steering} for pk, steering in campaigns.items())
    insert(Loop, rows, settings=settings, stop_reason="budget")
    for loop in Loop.objects.filter(steering="feedback"):
        loop.panel.set(default_panel())
    played = [(world, kept) for at, world in enumerate(worlds) for kept in (False, True)[at % 8 > 0 :]]
    episodes = (
        {
            "id": pk,
            "number": pk,
            "loop_id": world.campaign,
            "result": "accepted" if kept else "failed",
            "version_id": world.id if kept else None,
            "agent_seconds": rng.uniform(100, 580),
            "inverse_failed": rng.random() < 0.3,
            "requested_extent": rng.choice(EXTENTS) if campaigns[world.campaign] == "spatial" else "",
            "requested_shape": rng.choice(SHAPES) if campaigns[world.campaign] == "spatial" else "",
        }
        for pk, (world, kept) in enumerate(played, 1)
    )
    insert(Episode, episodes, stage="done", input_tokens=900_000, output_tokens=20_000, cost=1.2)
    given = [["TASK.md", "A simulated line of the task.\n" * 20]]
    insert(Dossier, ({"episode_id": pk} for pk in range(1, len(played) + 1)), given=given)
    steps = ({"episode_id": 1, "seconds": at / 10} for at in range(3000))
    insert(Step, steps, kind="tool", text="A simulated step. " * 25)
