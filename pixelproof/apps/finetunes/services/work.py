"""What fine-tunes and transfer studies share: their names, and one runner at a time."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone

from pixelproof.apps.finetunes.models import Finetune, Transfer, Work
from pixelproof.apps.finetunes.params import RunFinetune, RunTransfer
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import submit
from pixelproof.errors import ConflictError, InputError
from pixelproof.infrastructure.locks import named_lock
from pixelproof.lora.hyperparameters import Hyperparameters, Setup

_BEAT_SECONDS = 10
_Work = TypeVar("_Work", Finetune, Transfer)


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise InputError(
            "A name has 1 to 100 letters, digits, dots, hyphens and underscores, and starts with a letter or digit."
        )


def model_name(given: str) -> str:
    """A folder becomes absolute, because a worker has another working folder."""
    if not given.strip() or len(given) > 500 or not given.isprintable():
        raise InputError("A base model is a hub id or a folder, in at most 500 printable characters.")
    try:
        return str(Path(given).resolve()) if Path(given).is_dir() else given
    except OSError:
        return given


def find(kind: type[_Work], *, name: str) -> _Work:
    if name.isprintable() and (found := kind.objects.filter(name=name).first()):
        return found
    known = ", ".join(kind.objects.values_list("name", flat=True)[:20])
    raise InputError(
        f"There is no {kind._meta.verbose_name} named {name!r}. Give its model and data to start one."
        + (f" There are: {known}." if known else "")
    )


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The settings that differ, with the design's and the recipe's by their own names."""
    before, after = (
        {**each, **each["design"], **each["recipe"], "design": 0, "recipe": 0} for each in (old, new)
    )
    return [key for key, value in after.items() if before.get(key) != value]


@transaction.atomic
def queue_rest(work: Finetune | Transfer, *, setup: Setup | None = None) -> Job:
    """Queues whatever is left to do. Work that is queued keeps its job. The setup is by default its last job's."""
    if isinstance(work, Finetune) and work.folder:
        raise InputError(f"Its examples lie in a folder. Run `pixelproof train {work}` on that machine.")
    job = type(work).objects.select_for_update().get(pk=work.pk).job
    if not (job and job.active):
        setup = setup or Setup.of(job.params if job else {})
        setup.processes_for(Hyperparameters.of(work.recipe))
        if isinstance(work, Finetune):
            job = submit(RunFinetune(pk=work.pk, setup=setup), label=f"Train {work}")
        else:
            job = submit(RunTransfer(pk=work.pk, setup=setup), label=f"Run the transfer study {work}")
    work.job = job
    work.save(update_fields=["job"])
    return job


def idle(work: Work) -> AbstractContextManager[None]:
    """Refuses work that is under way, and keeps it from starting."""

    def refuse() -> None:
        raise ConflictError(f"{work.name!r} is running or queued with other settings. Choose another name.")

    if work.job and work.job.active:
        refuse()
    return _turn(work, waiting=refuse)


@contextmanager
def running(work: Finetune | Transfer, *, waiting: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Waits for any other runner, and records how the work ends. Yields a heartbeat, which may be called often."""
    row, last = type(work).objects.filter(pk=work.pk), time.monotonic()

    def beat() -> None:
        nonlocal last
        if time.monotonic() - last > _BEAT_SECONDS:
            last = time.monotonic()
            row.update(heartbeat_at=timezone.now())

    with _turn(work, waiting=waiting):
        row.update(error="", heartbeat_at=timezone.now())
        work.refresh_from_db()
        try:
            yield beat
        except Exception as error:
            row.update(error=str(error) if isinstance(error, InputError) else repr(error))
            raise
        finally:
            row.update(heartbeat_at=None)
    work.refresh_from_db()


def _turn(work: Work, *, waiting: Callable[[], None]) -> AbstractContextManager[None]:
    return named_lock(f"{work._meta.model_name} {work.pk}", waiting=waiting)
