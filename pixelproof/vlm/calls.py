"""Makes many paid calls of any kind: a few at a time, with retries, under a cost cap."""

import logging
import queue
import random
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from pixelproof.errors import InputError

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 900
FAILURES_IN_A_ROW = 20
_TICK_SECONDS = 0.2
logger = logging.getLogger(__name__)

COST_CAP = "cost cap"
OUTAGE = "too many failures in a row"


class CallError(Exception):
    """One call failed, and others may still succeed."""

    def __init__(self, message: str, *, retry: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry, self.retry_after = retry, retry_after


class FatalError(InputError):
    """Every call would fail in the same way: a wrong key, model or address, or no credit."""


class Paid(Protocol):
    @property
    def cost(self) -> float | None: ...


@dataclass(frozen=True)
class Limits:
    concurrency: int = 4
    attempts: int = 5
    cost_cap: float | None = None  # in US dollars, for this run


@dataclass(frozen=True)
class Spending:
    calls: int = 0  # the items that got a result or were given up
    cost: float = 0.0
    stop_reason: str = ""  # COST_CAP or OUTAGE, where items were left


_Item = TypeVar("_Item")
_Result = TypeVar("_Result", bound=Paid)


_runs: set[object] = set()


def calls_under_way() -> bool:
    """Whether ending this process now could lose a call that is paid for."""
    return bool(_runs)


def run_calls(
    items: Iterable[_Item],
    call: Callable[[_Item], _Result],
    keep: Callable[[_Item, _Result | CallError], None],
    *,
    limits: Limits,
    tick: Callable[[], None] = lambda: None,
) -> Spending:
    """Runs `call` on each item in other threads, and hands each outcome to `keep` in this one.

    `items` is read lazily, and `tick` runs several times a second, both in this thread. Whatever ends the run
    (a FatalError, Ctrl-C, an error from `tick`), the calls under way are paid for, so they are kept first.
    """
    run = _Run(call, keep, limits)
    stop_reason = ""
    _runs.add(run)
    try:
        for item in items:
            while run.running and not run.has_room():
                run.collect()
                tick()
            if stop_reason := run.stop_reason():
                break
            run.start(item)
        while run.running:
            run.collect()
            tick()
    except BaseException as error:
        if run.running and isinstance(error, KeyboardInterrupt):
            logger.warning("Waiting for the calls under way, which are paid for. Ctrl-C abandons them.")
        run.wind_down()
        raise
    finally:
        _runs.discard(run)
    return Spending(run.calls, run.cost, stop_reason)


class _Run(Generic[_Item, _Result]):
    def __init__(
        self,
        call: Callable[[_Item], _Result],
        keep: Callable[[_Item, _Result | CallError], None],
        limits: Limits,
    ) -> None:
        self.call, self.keep, self.limits = call, keep, limits
        self.outcomes: queue.Queue[tuple[_Item, _Result | Exception | None]] = queue.Queue()
        self.stopping = threading.Event()
        self.running = self.calls = self.failures = 0
        self.cost = self.dearest = self.quiet_until = 0.0
        self.unpriced = False

    def has_room(self) -> bool:
        healthy = self.failures < FAILURES_IN_A_ROW and not self.stopping.is_set()
        return healthy and self.running < self.limits.concurrency and self._affordable()

    def stop_reason(self) -> str:
        if self.unpriced and self.limits.cost_cap is not None:
            raise FatalError(
                "The cost cap cannot be kept, as the server gave no cost and none follows from the prices. "
                "Set the prices, or run without a cap."
            )
        if self.failures >= FAILURES_IN_A_ROW:
            return OUTAGE
        return "" if self._affordable() else COST_CAP

    def _affordable(self) -> bool:
        """Each call under way is taken to cost as much as the dearest; until one has, they go alone."""
        if (cap := self.limits.cost_cap) is None:
            return True
        if not self.dearest:
            return cap > 0 and not self.running
        return self.cost + (self.running + 1) * self.dearest <= cap + 1e-12

    def start(self, item: _Item) -> None:
        # A daemon, so that a second Ctrl-C need not wait for a stalled server.
        threading.Thread(target=lambda: self.outcomes.put((item, self._try(item))), daemon=True).start()
        self.running += 1

    def collect(self) -> None:
        try:
            item, outcome = self.outcomes.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            return
        self.running -= 1
        if outcome is None:
            return
        if isinstance(outcome, CallError):
            self.failures += 1
        elif isinstance(outcome, Exception):
            raise outcome
        else:
            self.failures = 0
            self.unpriced |= outcome.cost is None
            self.cost += outcome.cost or 0
            self.dearest = max(self.dearest, outcome.cost or 0)
        self.calls += 1
        self.keep(item, outcome)

    def wind_down(self) -> None:
        self.stopping.set()
        while self.running:
            with suppress(Exception):  # the first error is the one to report
                self.collect()

    def _try(self, item: _Item) -> _Result | Exception | None:
        """None if the run ended before the item had its outcome."""
        attempt, not_before = 0, 0.0
        while self._wait(not_before):
            attempt += 1
            try:
                return self.call(item)
            except CallError as error:
                wait = error.retry_after or 0
                if wait > LONGEST_WAIT_SECONDS:
                    self.stopping.set()
                    return FatalError(
                        f"The server asks for a pause of {wait:,.0f} s. Run again then. {error}"
                    )
                # A rate limit is on the key, so every thread holds back.
                self.quiet_until = max(self.quiet_until, time.monotonic() + wait)
                if not error.retry or attempt >= self.limits.attempts:
                    return error
                backoff = min(FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1), 30) * random.uniform(0.5, 1)
                not_before = time.monotonic() + backoff
            except Exception as error:
                self.stopping.set()
                return error
        return None

    def _wait(self, not_before: float) -> bool:
        while (left := max(not_before, self.quiet_until) - time.monotonic()) > 0:
            if self.stopping.wait(left):
                break
        return not self.stopping.is_set()
