"""What each kind of job does. An app registers its own in a `handlers` module."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from django.db.models import QuerySet, Sum
from django.utils.module_loading import autodiscover_modules

from pixelproof.apps.jobs.earlier import upgraded
from pixelproof.apps.jobs.models import Job
from pixelproof.errors import InputError
from pixelproof.params import Interface, Params, spell

Progress = Callable[[int, int], None]  # (done, total); raises JobStopped when the work should end


class JobStopped(BaseException):
    """The job was cancelled or taken over. Not an Exception, so that no handler swallows it by accident."""


@dataclass(frozen=True)
class Outcome:
    summary: str
    link: str = ""  # the page that shows the result
    data: dict[str, Any] = field(default_factory=dict)
    passed: bool = True  # False where a check ran to its end and failed
    stopped: bool = False  # True where a cost cap left work undone


@dataclass(frozen=True)
class Run:
    """What a handler gets beside its parameters."""

    job: Job
    progress: Progress

    @property
    def actor(self) -> str:
        return self.job.actor or self.job.params.get("actor", "")  # where releases up to 0.3.0 stored it

    def left_of(self, cost_cap: float | None, paid: QuerySet[Any]) -> float | None:
        """A job that is run again after a crash must not get its whole cap again. `paid` are rows with a cost."""
        if cost_cap is None:
            return None
        since = paid.filter(created_at__gte=self.job.created_at)
        return max(0.0, cost_cap - float(since.aggregate(spent=Sum("cost", default=0.0))["spent"]))


P = TypeVar("P", bound=Params)


@dataclass(frozen=True)
class Kind:
    declaration: type[Params]
    run: Callable[[Any, Run], Outcome]
    check: Callable[[Any], object] | None = None
    queue: str = "default"


KINDS: dict[str, Kind] = {}


def handles(
    declaration: type[P], *, check: Callable[[P], object] | None = None, queue: str = "default"
) -> Callable[[Callable[[P, Run], Outcome]], Callable[[P, Run], Outcome]]:
    """Registers `function(params, run)`. It may be run again after a crash, so it must be safe to repeat.

    `check(params)` raises InputError before a job is queued, so that a mistake is named at once.
    """

    def register(function: Callable[[P, Run], Outcome]) -> Callable[[P, Run], Outcome]:
        KINDS[declaration.kind] = Kind(declaration, function, check, queue)
        return function

    return register


def check(params: Params) -> None:
    """Raises InputError for what can be refused before a job is queued."""
    load_handlers()
    if checker := KINDS[params.kind].check:
        checker(params)


def params_of(job: Job) -> Params:
    load_handlers()
    if job.kind not in KINDS:
        raise InputError(f"This release knows no job of the kind {job.kind!r}.")
    return KINDS[job.kind].declaration.of(upgraded(job.kind, job.params))


def spelled_for(kind: str, message: str, interface: Interface) -> str:
    """With the parameters that it names in that interface's words."""
    load_handlers()
    return spell(message, interface, KINDS[kind].declaration if kind in KINDS else None)


@cache
def load_handlers() -> None:
    """Call it before reading KINDS. Their modules are slow to import, and most commands run no job."""
    autodiscover_modules("handlers")


def queue_of(kind: str) -> str:
    load_handlers()
    return KINDS[kind].queue if kind in KINDS else "default"


def no_progress(done: int, total: int) -> None:
    """The default for services that take a Progress."""
