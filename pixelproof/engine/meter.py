"""The progress of one run."""

import time

from pixelproof.engine.results import Progress


class Meter:
    def __init__(self, progress: Progress | None, total: int) -> None:
        self.done = 0.0
        self._progress = progress
        self._total = total
        self._shown = -1
        self._shown_at = 0.0

    def report(self, done: float) -> None:
        """Calls back when the count rises, and each second anyway so that a stuck run can be cancelled."""
        self.done = done
        shown = max(self._shown, min(int(done), self._total))
        if self._progress and (shown > self._shown or time.monotonic() > self._shown_at + 0.8):
            self._shown, self._shown_at = shown, time.monotonic()
            self._progress(shown, self._total)

    def finish(self) -> None:
        self.report(self._total)
