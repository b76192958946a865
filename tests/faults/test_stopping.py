"""Real processes, asked to stop."""

import signal
import subprocess
import sys

import pytest

from tests.support.model_server import Sent, completion
from tests.support.servers import eventually, installation, running

QUEUE = """
from pixelproof.cli.database import open_database
open_database()
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.params import Evaluate
from pixelproof.apps.jobs.queue import submit
from tests.support.factories import make_dataset
make_dataset("d")
Evaluator.objects.create(name="m", model="m", base_url={url!r}, concurrency=2)
submit(Evaluate(evaluators=("m",), dataset="d"))
"""
STATE = """
from pixelproof.cli.database import open_database
open_database()
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.jobs.models import Job
print(Job.objects.get().status, Response.objects.count())
"""
SIGNAL_WHILE_WAITING = """
import os, signal, sys, threading
from pixelproof.cli.processes import supervise

def signal_under_a_lock(frame, event, argument):
    # Where the signal once came: just after the supervisor took the lock of an Event. Or else at its first sleep.
    in_event = event == "c_return" and frame.f_code is threading.Condition.__enter__.__code__
    in_wait = in_event and frame.f_back.f_back.f_code is supervise.__code__
    if in_wait or (event == "c_call" and argument.__name__ == "sleep"):
        sys.setprofile(None)
        signal.raise_signal(signal.SIGTERM)

sys.setprofile(signal_under_a_lock)
supervise([])
"""


def test_a_signal_at_the_worst_moment_stops_the_supervisor():
    subprocess.run([sys.executable, "-c", SIGNAL_WHILE_WAITING], check=True, timeout=60)


@pytest.mark.slow
def test_a_worker_that_is_stopped_keeps_the_calls_under_way_and_hands_the_job_back(tmp_path, model_server):
    model_server.script = lambda seen: Sent(completion("yes"), stall=7)
    with installation(tmp_path) as env:
        subprocess.run([sys.executable, "-c", QUEUE.format(url=model_server.url)], env=env, check=True)
        with running(env, "worker") as (worker, _):
            eventually(lambda: len(model_server.seen) == 2)
            worker.send_signal(signal.SIGTERM)
            assert worker.wait(60) == 0
        state = subprocess.check_output([sys.executable, "-c", STATE], env=env, text=True)
    assert (state.split(), len(model_server.seen)) == (["queued", "2"], 2)


@pytest.mark.slow
def test_serve_starts_and_ends_on_a_signal(tmp_path):
    with installation(tmp_path) as env, running(env, "serve", "--port", "0") as (server, _):
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 0
