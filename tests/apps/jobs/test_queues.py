from datetime import timedelta

import pytest
from django.utils import timezone

from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import KINDS
from pixelproof.celery import app
from tests.support.jobs import declare

pytestmark = pytest.mark.django_db


@pytest.fixture
def sent(monkeypatch):
    """Registers the kinds "light" and "heavy", and records the queue of each message."""
    messages = []
    declare(monkeypatch, print, "light")
    declare(monkeypatch, print, "heavy", queue="training")
    monkeypatch.setattr(app, "send_task", lambda name, *, args, queue, **_: messages.append(queue))
    return messages


def old_job(kind, **fields):
    long_ago = timezone.now() - queue.LEASE - timedelta(seconds=1)
    return Job.objects.create(kind=kind, label=kind, created_at=long_ago, heartbeat_at=long_ago, **fields)


def test_a_job_goes_to_the_queue_of_its_kind(sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        queue.submit(KINDS["light"].declaration())
        queue.submit(KINDS["heavy"].declaration())
    assert sent == [app.conf.task_default_queue, "training"]


def test_a_worker_frees_any_lost_job_but_delivers_only_to_its_own_queues(sent):
    heavy, _ = old_job("heavy", status="running"), old_job("light")
    queue.sweep(queues=["default"])
    heavy.refresh_from_db()
    assert (heavy.status, sent) == ("queued", ["celery"])
    queue.sweep(queues=["training"])
    assert sent == ["celery", "training"]


def test_a_job_that_nobody_takes_names_the_worker_that_it_needs(sent):
    job = old_job("heavy")
    old_job("light", status="running")
    assert "`pixelproof worker --queue training`" in queue.waiting_note(job)
    assert "waits its turn" in queue.waiting_note(old_job("light"))
    assert queue.waiting_note(queue.submit(KINDS["heavy"].declaration())) == ""
