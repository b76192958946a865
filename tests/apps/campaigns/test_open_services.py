"""No agent starts beside a broker or a database that asks for no password. Each test starts its own."""

import json
import os
import subprocess
import sys

import pytest

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services import running
from pixelproof.apps.jobs.models import Job
from pixelproof.infrastructure.passwords import broker_is_open
from tests.support import services
from tests.support.campaigning import make_loop


def test_an_open_redis_refuses_a_campaign_here_and_on_the_workers(command, campaign_file, settings, run_jobs):
    file, queued = campaign_file("nothing", max_episodes=1), running.resume(loop=make_loop())
    with services.redis() as broker:
        settings.CELERY_BROKER_URL = broker.url.replace("//", "//:unasked@")
        for options in ([], ["--background"]):
            refused = command("campaign", "run", file, *options)
            assert refused.code == 2 and "requirepass" in refused.err and "--trust" in refused.err
        run_jobs()
        assert "Redis asks for no password" in Job.objects.get(pk=queued.job_id).summary
        assert (Loop.objects.count(), Episode.objects.count()) == (1, 0)
        assert command("campaign", "run", file, "--trust").json["episodes"] == 1
    with services.redis(password="secret") as broker:
        settings.CELERY_BROKER_URL = broker.url
        assert not broker_is_open()


@pytest.mark.slow
@pytest.mark.parametrize(("password", "found"), [("", ["PostgreSQL"]), ("secret", [])])
def test_postgresql_is_asked_at_its_port_also_where_we_use_its_socket(tmp_path, password, found):
    code = (
        "import django, json; django.setup(); from pixelproof.infrastructure.passwords import open_services; "
        "print(json.dumps([each.name for each in open_services()]))"
    )
    with services.postgres(password=password, unix_socket_directories=".") as server:
        by_socket = server.url.replace("127.0.0.1", str(server.folder / "data").replace("/", "%2F"))
        for url in (server.url, by_socket):
            env = os.environ | {
                "DATABASE_URL": url,
                "REDIS_URL": "",
                "DJANGO_SETTINGS_MODULE": "tests.settings",
            }
            assert json.loads(subprocess.check_output([sys.executable, "-c", code], env=env)) == found
