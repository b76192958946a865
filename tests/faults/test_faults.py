"""Real faults under real processes. `reviewing` and `job_in_progress` check, as they end, that nothing was lost."""

import time
from contextlib import suppress

import pytest

from tests.faults.lab import LEASE_SECONDS
from tests.faults.work import job_in_progress, reviewing

pytestmark = pytest.mark.slow


@pytest.fixture(params=["laptop", "team"])
def lab(request):
    return request.getfixturevalue(request.param)


def test_the_web_server_is_killed(lab):
    with job_in_progress(lab), reviewing(lab) as people:
        for _ in range(2):
            people.allow(20)
            lab.web.kill()
            people.meet_the_fault(4)
            lab.web.start()


def test_a_worker_is_killed_in_mid_job(lab):
    with reviewing(lab) as people, job_in_progress(lab) as go_on:
        lab.worker.kill()
        go_on.set()
        people.allow()
        lab.worker.start()
    assert not people.failures


@pytest.mark.parametrize("crash", [False, True], ids=["shut down", "crashed"])
def test_postgresql_restarts(team, crash):
    worker = team.worker.family()
    with job_in_progress(team) as go_on, reviewing(team) as people:
        people.allow(20)
        team.database.stop(crash=crash)
        people.meet_the_fault()
        go_on.set()  # the job has its next reply, and nowhere to put it
        time.sleep(1)
        team.database.start()
    assert all(failure.startswith("The database does not answer.") for failure in people.failures)
    assert team.worker.family() == worker


def test_redis_is_down_and_comes_back_empty(team):
    with job_in_progress(team):
        with reviewing(team) as people:
            team.broker.stop(crash=True)
            _, queued_meanwhile = team.queue_import(1)
        assert not people.failures  # they have finished the whole study without it
        team.broker.start()
    team.finished(queued_meanwhile)


def test_the_disk_is_full(small_disk):
    lab, ballast = small_disk, small_disk.disk / "ballast"
    with job_in_progress(lab) as go_on, reviewing(lab) as people:
        people.allow(10)
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            while file.write(bytes(4096)):
                pass
        people.meet_the_fault(60)
        go_on.set()
        refused = lab.organiser.post("imports/", data={"name": "late"}, files={"file": ("rows.csv", b"id")})
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "10")
        assert lab.organiser.get(f"studies/{people.study['slug']}/progress/").is_success
        time.sleep(LEASE_SECONDS)
        ballast.unlink()
    assert all("disk" in failure and "full" in failure for failure in people.failures)
