"""A check's result, and what the checks keep of each scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pixelproof.engine.results import Failure
from pixelproof.engine.wording import Fields, Wording

Status = Literal["pass", "warn", "fail", "not_applicable", "not_run"]

NAMES = (
    "contract",
    "deterministic",
    "agreement",
    "independence",
    "quarantine",
    "balance",
    "variety",
    "symmetry",
    "visible",
    "blank",
    "shortcut",
)
HOOK_NAMES = ("needs_image", "proof")  # only for a world that fills in its questions, or that has a proof
KEPT_FAILURES = 5


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str
    failures: tuple[Failure, ...] = ()  # the first few
    explanation: str = ""  # for a warning: the author's reason for it, from world.toml


@dataclass(frozen=True)
class Seen:
    """A scene without its pixels, which are too large to keep for a whole run."""

    seed: int
    scene_json: str
    decision: str | None  # None: quarantined
    pixel_digest: str
    features: dict[str, list[float]]
    size: tuple[int, int] = (0, 0)  # the image's width and height
    fields: Fields | None = None  # this and the next are None unless the scene fills in its questions
    wording: Wording | None = None


def failed(name: str, summary: str, failures: Sequence[Failure]) -> Check:
    return Check(name, "fail", f"{summary} {failures[0]}".strip(), tuple(failures[:KEPT_FAILURES]))
