import json
import subprocess

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from pixelproof.apps.console.logins import create_login
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.operations import workers
from pixelproof.apps.operations.doctor import database, exposure, machine, sharing
from pixelproof.apps.operations.doctor.findings import look
from review import demo
from tests.support.factories import make_dataset
from tests.support.outside import bare_environment
from tests.support.servers import PIXELPROOF
from tests.support.services import postgres, redis


@pytest.fixture
def doctor(tmp_path):
    """Runs it as its own process. Gives the remedy of each check that failed, after its detail."""

    def run(**variables):
        env = bare_environment() | {"PIXELPROOF_HOME": str(tmp_path / "home")} | variables
        done = subprocess.run([*PIXELPROOF, "doctor", "--json"], env=env, capture_output=True, text=True)
        checks = json.loads(done.stdout)["checks"]
        failed = {
            each["name"]: f"{each['detail']} {each['remedy']}" for each in checks if each["status"] == "fail"
        }
        assert (done.returncode, done.stderr) == (int(bool(failed)), "")
        assert "hunter2" not in done.stdout and "broke off" not in done.stdout
        return failed

    return run


def troubles(check):
    return [
        (each.status, f"{each.detail} {each.remedy}") for each in look("x", check) if each.status != "pass"
    ]


def test_a_new_installation_passes(doctor):
    assert doctor() == {}


def test_it_works_when_django_cannot_start(doctor):
    assert "redis://:PASSWORD@HOST" in doctor(REDIS_URL="localhost")["settings"]
    assert "PIXELPROOF_HOME" in doctor(PIXELPROOF_HOME=f"{__file__}/home")["data folder"]


@pytest.mark.slow
def test_it_names_services_without_a_password_with_a_wrong_one_and_down(doctor):
    with postgres() as server, redis() as broker:
        # A password that nobody asks for protects nothing.
        found = doctor(DATABASE_URL=server.url.replace("@", ":hunter2@"), REDIS_URL=broker.url)
        assert set(found) == {"database password", "broker password"}
        assert "scram-sha-256" in found["database password"] and "requirepass" in found["broker password"]

    with postgres(password="right") as server, redis(password="right") as broker:
        urls = {"DATABASE_URL": server.url, "REDIS_URL": broker.url}
        wrong = {name: url.replace("right", "hunter2") for name, url in urls.items()}
        assert ["Put the right" in text for text in doctor(**wrong).values()] == [True, True]
    assert ["Start " in text for text in doctor(**wrong).values()] == [True, True]


def test_jobs_that_no_worker_takes_are_a_failure(db):
    assert [status for status, _ in troubles(sharing.living_workers)] == ["warn"]
    Job.objects.create(kind="verify")
    assert [status for status, _ in troubles(sharing.living_workers)] == ["fail"]
    workers.beat(name="cpu:1", queues=["default"])
    assert troubles(sharing.living_workers) == []


def test_a_store_that_is_not_the_shared_one_is_named(db, use_store, tmp_path):
    make_dataset(size=3)
    workers.beat(name="cpu:1", queues=["default"])
    assert troubles(sharing.images) == []
    use_store(tmp_path)
    assert "lacks 3 of the 3" in troubles(sharing.images)[0][1]
    assert "cpu:1 does not share" in troubles(sharing.living_workers)[0][1]
    use_store(tmp_path / "identity")  # a file
    assert "Mount the folder" in troubles(sharing.writable_store)[0][1]


def test_a_database_of_another_version_is_named(db):
    assert troubles(database.schema) == []
    recorder = MigrationRecorder(connection)
    recorder.record_unapplied("console", "0002_submission")
    assert "Migrations that wait: 1." in troubles(database.schema)[0][1]
    recorder.record_applied("review", "9999_later")
    assert "lacks review.9999_later" in troubles(database.schema)[0][1]


def test_what_is_unsafe_on_a_network_is_named(db, settings):
    create_login(name=demo.LOGIN, password=demo._password())
    assert troubles(exposure.address) + troubles(exposure.logins) + troubles(exposure.django_checks) == []
    settings.PUBLIC_URL, settings.SECRET_KEY = "http://review.example.org", "secret"
    assert "plain HTTP" in troubles(exposure.address)[0][1]
    assert "admin --reset" in troubles(exposure.logins)[0][1]
    assert "PIXELPROOF_SECRET_KEY" in troubles(exposure.django_checks)[0][1]
    settings.PUBLIC_URL = "https://review.example.org"
    assert "PIXELPROOF_PROXIES=1" in troubles(exposure.address)[0][1]


def test_a_missing_sandbox_is_a_warning(monkeypatch):
    monkeypatch.setenv("PIXELPROOF_SANDBOX", "off")
    assert [status for status, _ in troubles(machine.sandbox)] == ["warn"]
