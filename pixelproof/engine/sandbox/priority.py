"""In a worker, world code takes only the processor time that reviewers' requests leave over."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_NICENESS, _SESSION_NICENESS = 15, 10
BACKGROUND = threading.Event()  # a worker sets it; a command that someone is waiting for does not


def lower_session(pid: int) -> None:
    """Linux first shares the cores out between sessions, so niceness alone would not give way to the database."""
    with suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text(str(_SESSION_NICENESS))


class Priority:
    """Of one sandboxed process. It has a single thread, so it cannot keep itself from a core."""

    def __init__(self, pid: int) -> None:
        self._status = Path(f"/proc/{pid}/stat")
        self._looked, self._worked = time.monotonic(), 0.0
        self._lowered = sys.platform == "linux" and BACKGROUND.is_set()
        if self._lowered:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, pid, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, pid)))

    def seconds_given_way(self) -> float:
        """Roughly how long it has waited for a core since the last call, which should be a moment ago."""
        if not self._lowered:
            return 0
        try:
            fields = self._status.read_bytes().rpartition(b")")[2].split()
        except OSError:
            return 0
        now, worked = time.monotonic(), (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        idle = min(now - self._looked, 1) - (worked - self._worked)
        self._looked, self._worked = now, worked
        return max(0, idle) if fields[0] == b"R" else 0
