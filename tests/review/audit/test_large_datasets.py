from datetime import timedelta

import pytest
from django.db.models import F

from pixelproof.apps.catalog.models import Campaign, World
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from review.audit import gathering, ranking
from review.models import LogEntry
from review.services import log
from review.targeting import round_jobs
from tests.support.auditing import audited, slopes, work
from tests.support.replies import answer
from tests.support.reviewing import cast, open_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(monkeypatch):
    monkeypatch.setattr(ranking, "MOST_AT_ONCE", 2)
    monkeypatch.setattr(ranking, "PER_PAGE", 2)
    dataset = slopes("honest", "other", "slope", each=2)
    return open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, reveal_batch=200)


@pytest.fixture
def audit(study, organiser):
    return lambda query="": organiser.get(f"/studies/{study.slug}/audit/{query}")


def statuses(reply):
    return [(world.about.task, world.status) for world, _ in reply.context["worlds"]]


def test_one_job_audits_it_and_only_a_reader_is_logged(study, audit, run_jobs):
    work(cast(study)[0])
    assert "The audit is under way" in audit().text and "The audit is under way" in audit().text
    run_jobs()
    assert (Job.objects.get().summary, LogEntry.objects.filter(action=log.LOOK).count()) == (
        "Audited 3 tasks.",
        0,
    )
    first = audit()
    assert (
        first.context["counts"] == {"suspect": 1, "confirmed": 2} and "Nothing has been added" in first.text
    )
    assert statuses(first)[0] == ("slope", "suspect") and len(statuses(audit("?page=2"))) == 1
    assert (Job.objects.count(), LogEntry.objects.filter(action=log.LOOK).count()) == (1, 2)


@pytest.mark.parametrize("who", ["a person", "a model"])
def test_later_answers_are_announced_and_start_a_new_audit(study, audit, run_jobs, who):
    audit()
    run_jobs()
    if who == "a person":
        work(cast(study)[0])
    else:
        answer("m", study.dataset.instances.all()[:1], ["level"])
    stale = audit()
    assert "have changed since" in stale.text and stale.context["counts"] == {"open": 3}
    assert statuses(stale)[0][1] == ("confirmed" if who == "a person" else "open")
    run_jobs()
    assert "Nothing has been added" in audit().text


def test_worlds_too_many_to_list_in_a_query_get_the_same_findings(study, command, monkeypatch):
    world = World.objects.create(slug="slope", campaign=Campaign.objects.create(name="c"))
    study.dataset.instances.filter(task="slope").update(version=world.versions.create(digest="0", files={}))
    work(cast(study)[0])
    listed = audited(command, study.dataset)
    monkeypatch.setattr(gathering, "_MOST_LISTED", 1)
    assert audited(command, study.dataset) == listed and listed["slope"]["status"] == "suspect"


def test_a_cancelled_audit_starts_again_only_when_asked(audit):
    job = audit().context["audit"].job
    queue.cancel(job=job)
    assert "did not finish" in audit().text and Job.objects.count() == 1
    assert "under way" in audit(f"?again={job.pk}").text and Job.objects.count() == 2


@pytest.fixture
def hunter(monkeypatch):
    monkeypatch.setattr(round_jobs, "MOST_AT_ONCE", 2)
    return cast(open_study(dataset=slopes("honest", "other", "slope"), reviewers=["A"], budget=500))[0]


def test_a_job_plans_each_round_of_a_targeted_study_until_none_is_left(hunter, run_jobs):
    added = []
    while True:
        added.append(len(work(hunter)))
        if "Retry-After" not in hunter.next().headers:
            break
        assert Job.objects.filter(status="queued").count() == 1 and len(added) < 20
        run_jobs()
    assert len(added) > 2 and all(added[:-1]) and added[-1] == 0
    assert not Job.objects.exclude(status="done").exists()


def test_a_round_that_no_worker_takes_is_planned_by_the_reviewers_request(hunter, run_jobs):
    work(hunter)
    assert hunter.take() is None
    Job.objects.update(created_at=F("created_at") - timedelta(minutes=1))
    assert hunter.take()
