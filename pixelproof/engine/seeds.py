"""Which seeds serve which purpose. The ranges are disjoint, so no scene is both trained on and tested on."""

import secrets
from typing import Literal

from pixelproof.errors import InputError

Purpose = Literal["checks", "replay", "review", "evaluation", "training"]

# Below the first range lie the fixed scenes, which every author knows.
FIXED_SEEDS = tuple(first + step for first in (101, 2027, 9929) for step in range(24))
RANGES: dict[Purpose, range] = {
    "checks": range(1_000_000, 400_000_000),
    "replay": range(400_000_000, 800_000_000),
    "review": range(800_000_000, 1_200_000_000),
    "evaluation": range(1_200_000_000, 1_600_000_000),
    "training": range(1_600_000_000, 2_000_000_000),
}
DEFAULT_SCENES = 200  # in a replay
MAX_SCENES = 1_000_000  # in one run
MAX_SEED = 2**31 - 1

# A prime, so that neighbouring user seeds start far apart and on different classes of `seed % k`.
_STRIDE = 3_000_017


def random_seed() -> int:
    return secrets.randbelow(MAX_SEED + 1)


def first_seed(purpose: Purpose, seed: int) -> int:
    """Where a user's seed starts in the purpose's range. Any run from there stays inside the range."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"A seed must be from 0 to {MAX_SEED}, not {seed}.")
    seeds = RANGES[purpose]
    return seeds.start + seed * _STRIDE % (len(seeds) - _STRIDE)


def require_count(scenes: int) -> None:
    if not 1 <= scenes <= MAX_SCENES:
        raise InputError(f"The number of scenes must be from 1 to {MAX_SCENES:,}, not {scenes}.")


def scene_key(world_id: str, digest: str, difficulty: int | None, seed: int) -> str:
    """An instance's id is this, a hyphen and its prompt family."""
    level = "" if difficulty is None else f"-d{difficulty}"
    return f"{world_id}-{digest[:8]}{level}-{seed}"
