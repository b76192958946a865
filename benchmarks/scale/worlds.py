"""Simulated campaigns and worlds, with the records that checking and measuring them leaves."""

import hashlib
import random
from dataclasses import dataclass

from benchmarks.scale.inserting import insert
from pixelproof.apps.catalog import models
from pixelproof.apps.jobs.models import Job
from pixelproof.engine.footprint import EXTENTS, SHAPES

PER_CAMPAIGN = 56  # 450 campaigns at 25,000 worlds; a small run still has three
_FORMS = (
    ("choice", ["yes", "no"]),
    ("choice", ["red", "green", "blue", "yellow"]),
    ("choice", ["A", "B", "C", "D"]),
    ("choice", ["left", "right", "above", "below", "inside"]),
    ("integer", [str(count) for count in range(2, 10)]),
)
_SOURCE = {
    f"{name}.py": "# A simulated line of source code.\n" * 60 for name in ("renderer", "prompts", "oracle")
}
_CHECKS = [
    {"name": f"check_{at}", "status": "pass", "detail": "On 24 scenes.", "explanation": "Simulated. " * 8}
    for at in range(11)
]
_RUN = {"isolation": "landlock+seccomp", "libraries": {"numpy": "2.4.6", "pillow": "12.0.0"}}


@dataclass(frozen=True)
class Sketch:
    """A world, or an imported task. A world's id is also that of its current version."""

    id: int | None
    name: str
    kind: str
    answers: list[str]
    wrong: bool = False  # its first two answers are swapped
    ease: float = 0.7  # how often a model knows the answer
    campaign: int = 0
    families: int = 1

    @property
    def profile(self) -> str:
        return f"profile-{self.campaign % 9}"

    @property
    def experiment(self) -> str:
        return f"experiment-{self.campaign % 3}"

    def answer(self, recorded: str, *, skill: float, rng: random.Random) -> str:
        if rng.random() >= skill:
            return rng.choice(self.answers)
        first, second = self.answers[:2]
        return {first: second, second: first}.get(recorded, recorded) if self.wrong else recorded


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def sketch_worlds(count: int, rng: random.Random) -> list[Sketch]:
    return [
        Sketch(
            at,
            f"{rng.choice(['count', 'trace', 'fold', 'match'])}_{digest(at)[:6]}_shapes_{at}",
            *rng.choice(_FORMS),
            wrong=at % 25 == 1,
            ease=rng.uniform(0.1, 1),
            campaign=1 + (at - 1) // min(PER_CAMPAIGN, count // 3),
            families=2 if at % 4 == 0 else 1,
        )
        for at in range(1, count + 1)
    ]


def sketch_tasks(count: int, rng: random.Random) -> list[Sketch]:
    return [Sketch(None, f"task_{at}", *rng.choice(_FORMS), wrong=not at) for at in range(count)]


def store_worlds(worlds: list[Sketch], rng: random.Random) -> None:
    """One world in ten has an older version. Their images come with the instances."""
    campaigns = {world.campaign: world.experiment for world in worlds}
    insert(
        models.Campaign,
        (
            {"id": pk, "name": f"campaign-{pk}", "experiment": experiment, "agent": f"agent-{pk % 4}"}
            for pk, experiment in campaigns.items()
        ),
    )
    insert(
        models.World,
        (
            {"id": w.id, "current_id": w.id, "slug": w.name, "campaign_id": w.campaign, "profile": w.profile}
            for w in worlds
        ),
        title="Which of the shapes does the dashed line lead to?",
    )
    ids = range(1, len(worlds) + 1)
    versions = enumerate([*ids, *ids[::10]], 1)
    rows = ({"id": pk, "world_id": world, "digest": digest(pk)} for pk, world in versions)
    insert(models.WorldVersion, rows, files=_SOURCE)
    insert(models.CheckRun, ({"version_id": pk} for pk in ids), passed=True, seed=0, checks=_CHECKS, **_RUN)
    failed = {pk: 2 * (pk % 40 == 2) for pk in ids}
    rows = (
        {"id": pk, "version_id": pk, "passed": not n, "agreed": 200 - n, "failed": n}
        for pk, n in failed.items()
    )
    insert(models.Replay, rows, mode="fresh", seed=1, scenes=200, quarantined=0, **_RUN)
    rows = ({"replay_id": pk, "seed": seed} for pk, count in failed.items() for seed in range(count))
    insert(models.Failure, rows, check_name="replay", message="The two programs differ.")
    rows = (
        {"id": pk, "version_id": pk, "extent": rng.choice(EXTENTS), "shape": rng.choice(SHAPES)} for pk in ids
    )
    insert(models.Pattern, rows, complete=True, stable=True, **_RUN)
    shown = [
        {"version_id": pk, "image_id": digest("fixed", pk, at), "seed": at} for pk in ids for at in range(3)
    ]
    insert(models.Example, (row | {"position": row["seed"]} for row in shown), questions=[])
    cells = [[row == column for column in range(8)] for row in range(8)]
    insert(models.Mask, (row | {"pattern_id": row["version_id"]} for row in shown), cells=cells)
    rows = ({"label": f"Replay {world.name}", "params": {"version": world.id}} for world in worlds)
    insert(Job, rows, kind="replay", status="done", done=200, total=200, summary="200 of 200 scenes agreed.")
