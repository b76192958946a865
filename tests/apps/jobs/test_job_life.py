import time
from datetime import timedelta

import pytest
from django.utils import timezone

from pixelproof.apps.jobs import queue, runner
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import KINDS, Outcome
from pixelproof.errors import InputError
from tests.support.jobs import declare

pytestmark = pytest.mark.django_db


@pytest.fixture
def calls(monkeypatch):
    """Registers the kind "test", which does what its `act` says."""
    made = []

    def work(params, run):
        act, progress = params.act, run.progress
        made.append(act)
        progress(1, 2)
        if act == "refuse":
            raise InputError("The file is empty.")
        if act == "lose the lease":
            Job.objects.update(attempt=9)
        if act == "be cancelled":
            queue.cancel(job=Job.objects.get())
            for _ in range(600):
                time.sleep(0.05)
                progress(1, 2)
            made.append("ran on")
        return Outcome("Finished.")

    declare(monkeypatch, work)
    return made


def enqueue(act="succeed"):
    return queue.submit(KINDS["test"].declaration(act=act))


def enqueue_group(*acts):
    parts = {f"part {number}": KINDS["test"].declaration(act=act) for number, act in enumerate(acts)}
    return queue.submit_group(parts, label="all")


def fall_silent(**fields):
    Job.objects.update(heartbeat_at=timezone.now() - queue.LEASE - timedelta(seconds=1), **fields)


def test_a_job_delivered_twice_runs_once(calls):
    job = enqueue()
    runner.run(job_id=job.pk)
    runner.run(job_id=job.pk)
    job.refresh_from_db()
    assert (calls, job.status, job.summary, job.done) == (["succeed"], "done", "Finished.", 1)


def test_a_group_fails_if_a_child_does_and_names_the_cause(calls, run_jobs, organiser):
    group = enqueue_group("succeed", "refuse")
    run_jobs()
    group.refresh_from_db()
    assert (group.status, group.done, group.summary) == ("failed", 2, "1 done, 1 failed")
    assert "The file is empty." in organiser.get(group.get_absolute_url()).text


def test_cancelling_a_group_keeps_its_children_from_running(calls, run_jobs, organiser):
    group = enqueue_group("succeed", "succeed")
    assert organiser.post(f"/api/v1/jobs/{group.pk}/cancel/").json()["status"] == "cancelled"
    run_jobs()
    assert calls == []


@pytest.mark.django_db(transaction=True)
def test_a_running_job_stops_when_it_is_cancelled(calls):
    runner.run(job_id=enqueue("be cancelled").pk)
    assert (calls, Job.objects.get().status) == (["be cancelled"], "cancelled")


def test_the_sweep_requeues_a_job_only_when_its_worker_has_fallen_silent(calls):
    enqueue()
    Job.objects.update(status="running")
    queue.sweep()
    assert Job.objects.get().status == "running"
    fall_silent()
    queue.sweep()
    assert Job.objects.get().status == "queued"


def test_a_job_that_keeps_killing_its_worker_is_given_up(calls):
    enqueue()
    fall_silent(status="running", attempt=queue.MAX_ATTEMPTS)
    queue.sweep()
    assert Job.objects.get().status == "failed"


def test_a_worker_that_lost_its_lease_writes_no_result(calls):
    runner.run(job_id=enqueue("lose the lease").pk)
    assert Job.objects.get().summary == ""


@pytest.mark.parametrize("whole", [True, False])
def test_a_cancelled_group_counts_only_what_ran(calls, whole):
    group = enqueue_group("succeed", "succeed", "succeed")
    first, *others = group.children.all()
    runner.run(job_id=first.pk)
    for job in [group] if whole else others:
        queue.cancel(job=job)
    group.refresh_from_db()
    assert (group.status, group.done, group.summary) == ("cancelled", 1, "2 cancelled, 1 done")
