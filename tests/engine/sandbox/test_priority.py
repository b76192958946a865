import os
import subprocess
import sys
import threading

import pytest

from pixelproof.engine.meter import Meter
from pixelproof.engine.picture import Picture
from pixelproof.engine.programs import Oracle
from pixelproof.engine.results import WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox import priority
from tests.support import tiny

pytestmark = pytest.mark.usefixtures("sandboxed")
WORK = """import time
def decision_from_image(image):
    until = time.process_time() + 0.05
    while time.process_time() < until: pass
    return "done"
"""


@pytest.fixture
def in_a_worker(monkeypatch):
    monkeypatch.setattr(priority, "BACKGROUND", threading.Event())
    priority.BACKGROUND.set()


def test_a_world_that_gives_way_is_not_refused_for_the_wait(in_a_worker, tighten):
    tighten(seconds=0.8)
    with Runner(tiny.world(oracle=WORK), trust=True, meter=Meter(None, 0)).start(Oracle) as oracles:
        oracles.one(lambda oracle: None)
        world = oracles.programs[0].process._child.pid
        assert os.getpriority(os.PRIO_PROCESS, world) >= 15
        with subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) as rival:
            try:
                for pid in (world, rival.pid):  # its 0.05 s of work now takes about 1.5 s
                    os.sched_setaffinity(pid, [min(os.sched_getaffinity(0))])
                reading = oracles.one(lambda oracle: oracle.read(Picture(1, 1, b"rgb"), None))
            finally:
                rival.kill()
    assert reading.decision == "done"


def test_a_stuck_world_is_refused_in_a_worker_too(in_a_worker, tighten, attempt):
    tighten(seconds=0.3)
    with pytest.raises(WorldError, match="time limit"):
        attempt("import time; time.sleep(600)")
