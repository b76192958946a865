"""Python's collector of cycles, which takes half the time of building a long list of small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For short work that makes no cycles. It holds for every thread, and ends with the first that began it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def collect_rarely() -> None:
    """For a process of our own, once it has started. Its work builds many small objects, and few cycles."""
    gc.freeze()
    gc.set_threshold(50_000)
