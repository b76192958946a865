"""tests/faults brings these about for real. Here are the rules, one by one."""

import errno
import sqlite3
from queue import Empty

import psycopg2
import pytest
from amqp import ChannelError
from django.db import InterfaceError, connection
from django.db.models import QuerySet
from django.utils import timezone
from kombu import Connection

from pixelproof.apps.catalog.world_params import Verify
from pixelproof.apps.jobs import folder_queue, queue, runner
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import Outcome
from pixelproof.errors import InputError
from pixelproof.infrastructure.outages import outage
from review.services import claiming
from tests.support.jobs import declare
from tests.support.reviewing import cast, open_study

FULL = OSError(errno.ENOSPC, "No space left on device")


def raising(error):
    def function(*arguments, **options):
        raise error

    return function


def job_that(monkeypatch, work):
    return queue.submit(declare(monkeypatch, lambda params, run: work(progress=run.progress))())


def test_an_outage_is_told_from_a_mistake(db):
    (small := sqlite3.connect(":memory:")).execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError) as full:
        small.execute("CREATE TABLE t (a)")
    with pytest.raises(Exception, match="absent") as mistake, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM absent")
    wrapped = InputError("The zip cannot be unpacked.")
    wrapped.__context__ = FULL
    assert {outage(error) for error in (full.value, FULL, wrapped)} == {"The disk is full."}
    assert {outage(error) for error in (mistake.value, FileNotFoundError(), ConnectionRefusedError())} == {""}


def test_a_job_that_meets_a_full_disk_waits_longer_each_time_and_at_last_fails(db, monkeypatch):
    job, waits = job_that(monkeypatch, raising(FULL)), []
    for _ in range(queue.MAX_ATTEMPTS - 1):
        runner.run(job_id=job.pk)
        job.refresh_from_db()
        assert (job.status, job.summary) == ("queued", "The disk is full. The job will be run again.")
        waits.append(1 + round((job.heartbeat_at - timezone.now()) / queue.LEASE))
    runner.run(job_id=job.pk)
    job.refresh_from_db()
    assert (waits, job.status) == ([1, 4, 16, 64], "failed")
    assert job.summary == "The disk is full. The job was tried 5 times."


@pytest.mark.django_db(transaction=True)
def test_finished_work_waits_for_the_database_and_is_not_done_again(monkeypatch):
    lost, update = InterfaceError(), QuerySet.update
    lost.__cause__ = psycopg2.InterfaceError("connection already closed")
    failures = [lost, lost]

    def flaky(rows, **fields):
        if "finished_at" in fields and failures:
            raise failures.pop()
        return update(rows, **fields)

    monkeypatch.setattr(QuerySet, "update", flaky)
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(queue, "deliver", lambda *arguments: None)
    runner.run(job_id=job_that(monkeypatch, lambda progress: Outcome("Finished.")).pk)
    assert (failures, *Job.objects.values_list("status", "attempt").get()) == ([], "done", 1)


def test_a_message_that_no_database_takes_still_ends_its_job(db, monkeypatch):
    runner.run(job_id=job_that(monkeypatch, raising(InputError("No a\0b or \udc80."))).pk)
    assert Job.objects.values_list("status", "summary").get() == ("failed", r"No a\0b or \udc80.")


def test_a_dead_broker_is_tried_once_for_a_whole_group(db, monkeypatch, django_capture_on_commit_callbacks):
    tries = []
    monkeypatch.setattr(queue, "_paused_until", 0)
    monkeypatch.setattr(
        queue.app, "send_task", lambda *words, **options: tries.append(1) or raising(ChannelError())()
    )
    with django_capture_on_commit_callbacks(execute=True):
        queue.submit_group({str(version): Verify(version=version) for version in range(20)}, label="all")
    assert (tries, Job.objects.filter(status="queued").count()) == ([1], 20)


def test_the_queue_of_files_passes_over_a_torn_message(tmp_path):
    (tmp_path / "0_torn.celery.msg").write_text('{"body')
    options = {"data_folder_in": tmp_path, "data_folder_out": tmp_path}
    with Connection(transport=folder_queue.Transport, transport_options=options) as broker:
        messages = broker.SimpleQueue("celery", no_ack=True)
        messages.put({"job": 1})
        assert messages.get_nowait().payload == {"job": 1}
        with pytest.raises(Empty):
            messages.get_nowait()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("error", "status", "words"), [(FULL, 503, "The disk is full."), (KeyError("secret"), 500, "log")]
)
def test_a_visitor_is_told_what_has_gone_wrong(db, monkeypatch, error, status, words):
    reviewer = cast(open_study())[0]
    reviewer.client.raise_request_exception, reviewer.client.handler.enforce_csrf_checks = False, False
    monkeypatch.setattr(claiming, "lock", raising(error))
    for reply, kind in (
        (reviewer.next(), "application/json"),
        (reviewer.client.post(f"{reviewer.link}next/"), "text/html"),
    ):
        assert (reply.status_code, reply["Content-Type"].split(";")[0]) == (status, kind)
        assert words in reply.text and "secret" not in reply.text
        assert ("Retry-After" in reply) == (status == 503)
