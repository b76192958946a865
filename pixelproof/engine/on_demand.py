"""Makes single scenes of many worlds side by side, and keeps their processes from one scene to the next."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from pixelproof.engine.meter import Meter
from pixelproof.engine.programs import Prompts
from pixelproof.engine.questions import Questions
from pixelproof.engine.results import Progress
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox.backends import stop_idle_forkers
from pixelproof.engine.source import WorldSource
from pixelproof.engine.trials import Trial, open_bench

Outcome = TypeVar("Outcome")

_MOST_IDLE = 40  # each holds 15 open files, and the usual limit is 1,024


class Maker:
    """One process for each of a world's modules."""

    def __init__(
        self, source: WorldSource, *, difficulty: int | None, trust: bool, progress: Progress
    ) -> None:
        self.source = source
        runner = Runner(source, trust=trust, meter=Meter(progress, 0), difficulty=difficulty)
        self.difficulty = runner.difficulty
        with ExitStack() as stack:
            self._bench = stack.enter_context(open_bench(runner, 1))
            self.questions = Questions(
                stack.enter_context(runner.start(Prompts)), source.settings.answer_kind
            )
            self.questions.settle_kinds(
                self._bench.fixed_decisions() if self.questions.needs_examples else {}
            )
            self.close = stack.pop_all().close

    def trial(self, seed: int) -> Trial:
        return self._bench.run([seed])[0]


class Workshop:
    def __init__(self, *, workers: int, difficulty: int | None, trust: bool) -> None:
        self.workers = workers
        self._difficulty, self._trust = difficulty, trust
        self._threads = ThreadPoolExecutor(workers, "pixelproof")
        self._idle: list[Maker] = []  # the last used comes last
        self._lock = threading.Lock()
        self._owner, self._closed = os.getpid(), False

    def submit(self, source: WorldSource, work: Callable[[Maker], Outcome]) -> Future[Outcome]:
        return self._threads.submit(self._do, source, work)

    def close(self) -> None:
        """Stops the work and ends every process. A forked copy of this object leaves them to their owner."""
        if os.getpid() == self._owner and not self._closed:
            self._closed = True
            self._threads.shutdown(cancel_futures=True)
            while self._idle:
                self._idle.pop().close()
            stop_idle_forkers()

    def _do(self, source: WorldSource, work: Callable[[Maker], Outcome]) -> Outcome:
        with self._lock:
            maker = next((each for each in reversed(self._idle) if each.source is source), None)
            if maker:
                self._idle.remove(maker)
        maker = maker or Maker(source, difficulty=self._difficulty, trust=self._trust, progress=self._go_on)
        try:
            outcome = work(maker)
        except BaseException:
            maker.close()
            raise
        with self._lock:
            self._idle.append(maker)
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop(0).close()
        return outcome

    def _go_on(self, done: int, total: int) -> None:
        if self._closed:
            raise CancelledError
