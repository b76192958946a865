"""What each kind of job does. An app registers its own in a `handlers` module."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from django.utils.module_loading import autodiscover_modules

from pixelproof.apps.console import hooks

# A user's name for each queue, to the broker's. Training needs PyTorch, and holds a machine for hours.
QUEUES = {"default": "celery", "training": "training"}

Progress = Callable[[int, int], None]  # (done, total); raises JobStopped when the work should end


class JobStopped(BaseException):
    """The job was cancelled or taken over. Not an Exception, so that no handler swallows it by accident."""


@dataclass(frozen=True)
class Outcome:
    summary: str
    link: str = ""  # the page that shows the result
    data: dict[str, Any] = field(default_factory=dict)
    passed: bool = True  # False where a check ran to its end and failed


_Handler = TypeVar("_Handler", bound=Callable[..., Outcome])
HANDLERS: dict[str, Callable[..., Outcome]] = hooks.job_handlers
ROUTES: dict[str, str] = {}  # kind to queue, for those that are not on the default one


def handler(kind: str, *, queue: str = "default") -> Callable[[_Handler], _Handler]:
    """Registers `function(*, progress, **params)`. It may be run again after a crash, so it must be idempotent."""

    def register(function: _Handler) -> _Handler:
        HANDLERS[kind] = function
        if queue != "default":
            ROUTES[kind] = queue
        return function

    return register


@cache
def load_handlers() -> None:
    """Call it before reading HANDLERS or ROUTES. Their modules are slow to import, and most commands run no job."""
    autodiscover_modules("handlers")


def queue_of(kind: str) -> str:
    load_handlers()
    return ROUTES.get(kind, "default")


def no_progress(done: int, total: int) -> None:
    """The default for services that take a Progress."""
