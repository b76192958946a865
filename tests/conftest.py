from pathlib import Path

import pytest
from django.contrib import admin
from django.test import Client

from pixelproof.apps.jobs import runner
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import load_handlers
from tests.support.commands import Command

pytest.register_assert_rewrite("tests.support.browsing")
pytest_plugins = ["tests.support.browsing", "tests.support.model_server", "tests.support.releasing"]


def pytest_sessionstart():
    """As the web server does, so that no test depends on which ran before it."""
    admin.autodiscover()
    load_handlers()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("django_db") or {"db", "transactional_db", "live_server"} & set(
            item.fixturenames
        ):
            item.add_marker(pytest.mark.database)


@pytest.fixture
def shared():
    """The folder of public sample files, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The public sample files (../shared/data) are absent.")
    return folder


@pytest.fixture
def organiser(admin_user):
    """A client that is logged in to the admin and the organiser's API."""
    client = Client()
    client.force_login(admin_user)
    return client


@pytest.fixture
def run_jobs(db, monkeypatch):
    """Runs every queued job in this process, as a worker would."""
    # A heartbeat has its own connection, which would wait for the test's transaction.
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 3600)

    def run():
        while job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
            runner.run(job_id=job.pk)

    return run


@pytest.fixture
def command(db):
    """Runs `pixelproof ...` in this process on the test database: `command("study", "report", "s").json`."""
    return Command()
