"""Writes to a study's append-only log."""

from typing import Any

from pixelproof.errors import InputError
from pixelproof.infrastructure.moments import afterwards
from review.models import LogEntry, Study

LOOK = "looked at results"
OPENED = "opened"  # its data holds every setting
CHANGED = "changed settings"  # its data holds the new values
CLOSED = "closed"
REOPENED = "reopened"
LEFT_OUT = "left out repeats"  # its data holds their ids
ADDED = "added a reviewer"
COMMAND_LINE = "command line"


def record(
    *, study: Study, actor: str, action: str, detail: str = "", data: dict[str, Any] | None = None
) -> None:
    if "\0" in detail:
        raise InputError("A reason or a note must not hold a NUL character.")
    LogEntry.objects.create(study=study, actor=actor, action=action, detail=detail, data=data or {})


def record_look(*, study: Study, actor: str, what: str) -> None:
    """Whoever sees results before a study closes could stop it at a lucky moment, so each look is on record."""
    if study.status != Study.Status.CLOSED:
        afterwards(lambda: record(study=study, actor=actor, action=LOOK, detail=what))
