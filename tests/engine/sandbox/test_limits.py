import sys

import pytest

from pixelproof.engine.replay import replay
from pixelproof.engine.results import WorldError
from pixelproof.engine.sandbox.limits import Limits
from tests.support import tiny

pytestmark = pytest.mark.usefixtures("backend")

EXCESSES = {
    "printing": ("while True: print('x' * 9999)", "limit"),
    "printing once": ("print('x' * 2**21)", "output limit"),
    "a large file": ("open('big', 'wb').write(bytes(2**25))", "scratch files"),
    "many files": ("for name in range(100): open(str(name), 'w').close()", "scratch files"),
    "an exit": ("os._exit(3)", "exited with code 3"),
    "a crash": ("import ctypes; ctypes.string_at(0)", "killed by signal 11"),
}
# Written straight to the pipe that carries replies, as a hostile world could.
FORGERIES = {
    "a pickle": "frame(__import__('pickle').dumps(os.getcwd))",
    "a huge length": r"b'\xff' * 8",
    "deep nesting": "frame(b'[' * 100_000)",
    "no object": "frame(b'[]')",
    "a huge image": """frame(b'{"value": {"scene": "{}", "width": 9999, "height": 9999}}')""",
    "a scene that is no JSON": """frame(b'{"value": {"scene": "{", "width": 1, "height": 1}}')""",
}


@pytest.mark.parametrize(("code", "message"), EXCESSES.values(), ids=EXCESSES)
def test_an_excess_or_a_crash_ends_the_run_with_its_cause(attempt, code, message):
    with pytest.raises(WorldError, match=message):
        attempt(code)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's address space.")
def test_memory_is_limited(attempt):
    with pytest.raises(WorldError, match="memory limit of 2048 MiB"):
        attempt("bytes(3 * 2**30)")


def test_a_stuck_sampler_is_refused_with_its_seed_and_line(tighten):
    tighten(seconds=1)
    world = tiny.world(renderer="def sample_scene(seed):\n    while True: pass")
    result = replay(world, scenes=1, trust=True)
    (failure,) = result.failures
    assert (failure.check, failure.seed) == ("contract", result.first_seed)
    assert "time limit" in failure.message
    assert 'File "renderer.py", line' in failure.traceback
    assert Limits().seconds < 25  # so that with start-up it is refused within 30 s


def test_a_world_that_blocks_signals_and_sleeps_on_import_is_refused(tighten):
    tighten(seconds=1)
    oracle = "import signal, time; signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32)); time.sleep(99)"
    assert "time limit" in replay(tiny.world(oracle=oracle), scenes=1, trust=True).failures[0].message


def test_a_world_cannot_take_nearly_the_limit_on_every_call(tighten):
    tighten(seconds=1, average_seconds=0.05)
    renderer = "import time\ndef render(scene): time.sleep(0.5); return honest_render(scene)"
    assert "time limit" in replay(tiny.world(renderer=renderer), scenes=4, trust=True).failures[0].message


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_a_forged_reply_is_refused(forgery):
    renderer = f"""
        import os, stat, struct
        def frame(text): return struct.pack("!I", len(text)) + text
        pipes = [fd for fd in range(3, 9) if os.path.exists(fd) and stat.S_ISFIFO(os.fstat(fd).st_mode)]
        def render(scene):
            os.write(pipes[-1], {forgery})
            os._exit(0)
    """
    (failure,) = replay(tiny.world(renderer=renderer), scenes=1, trust=True).failures
    assert "Its reply cannot be read" in failure.message
