from datetime import timedelta

import pytest
from django.db.models import F

from pixelproof.apps.console.models import Worker
from pixelproof.apps.operations import workers

pytestmark = pytest.mark.django_db


def jobs(client):
    reply = client.get("/healthz/jobs")
    assert client.get("/healthz").status_code == 200
    return reply.status_code, reply.json()["status"]


def test_jobs_are_healthy_while_a_worker_of_the_default_queue_is_heard(client):
    workers.beat(name="gpu:1", queues=["training"])
    assert jobs(client) == (503, "no worker is running")
    workers.beat(name="cpu:1", queues=["default"])
    assert jobs(client) == (200, "ok")
    Worker.objects.update(seen_at=F("seen_at") - timedelta(minutes=1))
    assert jobs(client) == (503, "no worker is running")
    workers.beat(name="cpu:2", queues=["default"])
    assert [each.name for each in Worker.objects.all()] == ["cpu:2"]


def test_a_worker_with_a_store_of_its_own_is_a_fault(client, use_store, tmp_path):
    workers.beat(name="cpu:1", queues=["default"])
    use_store(tmp_path)
    assert jobs(client) == (503, "a worker does not share the broker or the store")
    use_store(tmp_path / "identity")  # a file
    assert jobs(client) == (503, "the store does not answer")
