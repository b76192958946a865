import os
import subprocess
from pathlib import Path

import pytest

from tests.faults.lab import running_lab
from tests.support import services


def environment(home, **more):
    return {"PATH": os.environ["PATH"], "PIXELPROOF_HOME": str(home), **more}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """On PostgreSQL and Redis."""
    folder = tmp_path_factory.mktemp("team")
    with services.postgres() as database, services.redis() as broker:
        env = environment(folder / "home", DATABASE_URL=database.new_database(), REDIS_URL=broker.url)
        with running_lab(folder, env) as lab:
            lab.database, lab.broker = database, broker
            yield lab


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    """On SQLite and the queue of files."""
    folder = tmp_path_factory.mktemp("laptop")
    with running_lab(folder, environment(folder / "home")) as lab:
        yield lab


@pytest.fixture
def small_disk(tmp_path):
    """The same on 32 MB, in a mount namespace that ends with the test. `lab.disk` reaches it from here."""
    (home := tmp_path / "home").mkdir()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec cat'
    command = [services.program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            services.lacking("This system lets no test mount a small disk of its own.")
        inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        with running_lab(tmp_path, environment(home), inside) as lab:
            lab.disk = Path(f"/proc/{holder.pid}/root{home}")
            yield lab
