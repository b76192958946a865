"""All that an episode's agent is told. `workspace.workspace_files` turns it into files."""

from dataclasses import dataclass, field
from typing import Literal

from pixelproof.agents.profiles import Profile
from pixelproof.agents.spatial import Pair
from pixelproof.engine.fingerprint import Fingerprint
from pixelproof.engine.source import WorldSource


@dataclass(frozen=True)
class ModelError:
    """An evaluator's wrong answer."""

    evaluator: str
    question: str
    recorded_answer: str
    given_answer: str
    rationale: str = ""
    png: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Remark:
    """What a person found wrong with an instance."""

    kind: Literal["flag", "adjudication"]
    finding: str  # the flags raised, or the ruling
    note: str = ""
    question: str = ""
    recorded_answer: str = ""
    given_answer: str = ""  # the reviewer's, or the corrected one


@dataclass(frozen=True)
class KnownWorld:
    id: str
    title: str
    questions: tuple[str, ...] = ()
    source: WorldSource | None = None  # given: the agent gets its code
    fingerprint: Fingerprint | None = None  # given: the agent's own checks tell it of a duplicate
    pattern: Pair | None = None
    hard: bool | None = None  # None: not evaluated, or incompletely
    errors: tuple[ModelError, ...] = ()
    remarks: tuple[Remark, ...] = ()
    suspect: str = ""  # why its labels are in doubt or rejected. If so, `hard` and `errors` are withheld


@dataclass(frozen=True)
class Briefing:
    profile: Profile | None  # which also chooses the three example worlds
    episode: int  # from 1
    seconds: float  # the episode's time limit
    accepted: tuple[KnownWorld, ...] = ()  # in this campaign, oldest first
    starting: tuple[KnownWorld, ...] = ()
    reviewed: tuple[KnownWorld, ...] = ()  # from elsewhere, with remarks or under suspicion
    last_failure: str = ""  # `reports.verification_report`, or a sentence
    pattern: Pair | None = None  # under spatial steering
    seek_hard: bool = False  # under model feedback
