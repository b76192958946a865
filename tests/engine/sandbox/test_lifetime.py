import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pixelproof.engine.generate import generate
from pixelproof.engine.replay import replay
from tests.support import tiny

STUCK = "def sample_scene(seed):\n    open('started', 'w').close()\n    __import__('time').sleep(99)"


def world_processes(parent):
    """Those that have a scratch folder; the fork server has none."""
    found = []
    for process in parent.children(recursive=True):
        try:
            if "pixelproof-" in process.cwd():
                found.append(process)
        except psutil.Error:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_raising_from_progress_cancels_a_stuck_run_and_ends_its_processes(backend):
    running = []

    def cancel(done, total):
        running[:] = world_processes(psutil.Process())
        if running:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        replay(tiny.world(renderer=STUCK), trust=True, progress=cancel)
    assert not any(process.is_running() for process in running)


def test_world_processes_die_when_the_engine_is_killed(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    folder = tiny.write(tmp_path / "stuck", renderer=STUCK)
    with subprocess.Popen([sys.executable, "-m", "pixelproof", "replay", str(folder), "--trust"]) as engine:
        wait_until(lambda: any(tmp_path.rglob("started")))
        descendants = psutil.Process(engine.pid).children(recursive=True)
        engine.kill()
    assert len(descendants) >= 2
    wait_until(lambda: all(map(is_gone, descendants)))


def test_between_batches_world_code_is_frozen_and_closing_the_stream_ends_it(sandboxed):
    scenes = generate(tiny.world(), first_seed=0, count=100)
    next(scenes)
    running = world_processes(psutil.Process())
    assert len(running) >= 3
    wait_until(lambda: all(process.status() == psutil.STATUS_STOPPED for process in running))
    scenes.close()
    assert not any(process.is_running() for process in running)


def test_runs_in_several_threads_keep_apart_and_outlive_their_threads(sandboxed):
    worlds = [tiny.world(), tiny.world(oracle="def decision_from_image(image): return 'left'")] * 2
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda world: replay(world, scenes=40).agreed, worlds)) == [40, 20, 40, 20]
    assert replay(tiny.world(), scenes=1).passed


def test_it_runs_in_a_forked_daemonic_process(sandboxed):
    def work():
        sys.exit(0 if replay(tiny.world(), scenes=1).passed else 1)

    assert replay(tiny.world(), scenes=1).passed
    worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    assert replay(tiny.world(), scenes=1).passed


def test_a_fork_server_that_dies_is_not_blamed_on_the_world_and_is_replaced(sandboxed):
    def kill_the_fork_server(done, total):
        for process in world_processes(psutil.Process())[:1]:
            process.parent().kill()

    with pytest.raises(ChildProcessError):
        replay(tiny.world(renderer=STUCK), progress=kill_the_fork_server)
    assert replay(tiny.world(), scenes=1).passed
