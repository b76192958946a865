"""How many processes can really run at once."""

import math
import os
from contextlib import suppress
from pathlib import Path

_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_MOST = 64  # more would pass the usual limit of 1,024 open files


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container sees all its host's cores. Too many processes for its quota would each run out of time.
    with suppress(OSError, ValueError):
        allowed, period = map(int, _QUOTA.read_text().split())
        count = min(count, math.ceil(allowed / period))
    return min(count, _MOST)
