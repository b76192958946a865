"""Several processes of one program, working through a list on every core."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from pixelproof.engine.meter import Meter
from pixelproof.engine.programs import Program

P = TypeVar("P", bound=Program)
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WATCH_SECONDS = 0.1


class Pool(Generic[P]):
    def __init__(self, programs: Sequence[P], meter: Meter) -> None:
        self.programs = programs
        self._meter = meter

    def map(
        self, work: Callable[[P, Item], Outcome], items: Sequence[Item], *, step: float = 1
    ) -> list[Outcome]:
        """The outcomes in the items' order, each adding `step` to the progress.

        The order of the work cannot be foreseen, so a program learns nothing by counting its calls.
        """
        order = list(range(len(items)))
        random.SystemRandom().shuffle(order)
        waiting = deque(order)
        outcomes: dict[int, Outcome] = {}

        def drain(program: P) -> None:
            program.process.freeze(False)
            program.load()
            while True:
                try:
                    index = waiting.popleft()
                except IndexError:
                    program.process.freeze(True)
                    return
                outcomes[index] = work(program, items[index])

        start = self._meter.done
        with ThreadPoolExecutor(len(self.programs)) as threads:
            try:
                running = {threads.submit(drain, program) for program in self.programs}
                while running:
                    finished, running = wait(running, _WATCH_SECONDS, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    for program in self.programs:
                        program.process.watch()
                    self._meter.report(start + step * len(outcomes))
            except BaseException:
                waiting.clear()
                for program in self.programs:
                    program.process.end()  # which frees the threads that wait on them
                raise
        return [outcomes[index] for index in range(len(items))]

    def one(self, work: Callable[[P], Outcome]) -> Outcome:
        return self.map(lambda program, _: work(program), [None], step=0)[0]
