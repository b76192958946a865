"""How a runner shows that it is alive, and hears that it must stop."""

import time
from dataclasses import dataclass, field

from django.utils import timezone

from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.jobs.registry import JobStopped, Progress

_LISTEN_SECONDS = 0.5
_SHOW_SECONDS = 5


@dataclass
class Heartbeat:
    """A Progress that also raises JobStopped after a request to stop now."""

    loop: Loop
    progress: Progress
    _heard_at: float = field(default=-_LISTEN_SECONDS, init=False)
    _shown_at: float = field(default=-_SHOW_SECONDS, init=False)
    _stopped: bool = field(default=False, init=False)

    def __call__(self, done: int, total: int) -> None:
        if self.should_stop(done, total):
            raise JobStopped

    def should_stop(self, done: int, total: int) -> bool:
        """Once true, it stays true."""
        try:
            self.progress(done, total)
        except JobStopped:
            self._stopped = True
        now, row = time.monotonic(), Loop.objects.filter(pk=self.loop.pk)
        if now - self._shown_at >= _SHOW_SECONDS:
            self._shown_at = now
            row.update(seen_at=timezone.now())
        if now - self._heard_at >= _LISTEN_SECONDS:
            self._heard_at = now
            self._stopped |= row.filter(stop_request=Loop.Stop.NOW).exists()
        return self._stopped
