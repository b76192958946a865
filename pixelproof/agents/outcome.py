"""What an episode leaves behind. Every text in it has had its secrets masked, and fits in a database."""

from dataclasses import dataclass
from typing import Literal

from pixelproof.engine.source import WorldSource

Ending = Literal[
    "finished",
    "timed_out",
    "stopped",
    "crashed",  # the program exited with an error that is none of the next four
    "missing_program",
    "login_refused",
    "quota_exhausted",
    "provider_error",
]
PROVIDER_FAILURES = ("missing_program", "login_refused", "quota_exhausted", "provider_error")
EntryKind = Literal["message", "thinking", "tool", "result", "output", "error", "check", "note"]


@dataclass(frozen=True)
class Entry:
    """One step of the transcript."""

    seconds: float  # since the episode began
    kind: EntryKind
    text: str


@dataclass(frozen=True)
class Usage:
    """None stands for not reported, which is not the same as free."""

    input_tokens: int | None = None  # the cached ones included
    cached_tokens: int | None = None
    output_tokens: int | None = None  # reasoning included
    cost: float | None = None  # US dollars


@dataclass(frozen=True)
class CheckRun:
    """A check that the agent asked for. We run it and record it, so the agent cannot forge or erase one."""

    seconds: float
    command: str  # verify, replay or pattern
    digest: str  # of the source that was checked
    passed: bool
    failed: tuple[str, ...] = ()  # the names of the checks

    @property
    def inverse_failed(self) -> bool:
        return "agreement" in self.failed


@dataclass(frozen=True)
class Activity:
    """An episode so far. The transcript and the checks only ever grow at the end."""

    seconds: float
    transcript: tuple[Entry, ...]
    usage: Usage
    checks: tuple[CheckRun, ...]

    @property
    def inverse_failed(self) -> bool:
        """If the episode's world is accepted all the same, the agent repaired it."""
        return any(check.inverse_failed for check in self.checks)


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    detail: str  # a sentence for the organiser; blank after a plain finish
    activity: Activity
    submission: WorldSource | None  # a copy, not yet verified
    unreadable: str  # why what lay in submission/ could not be taken; blank if it was, or if it was empty
    isolation: str  # as the engine records it
    gaps: tuple[str, ...] = ()  # what the agent could do here that it should not
