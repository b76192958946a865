"""Throw-away PostgreSQL and Redis servers on loopback, which a test may stop and start again.

with postgres(password="secret") as database, redis() as broker:
    env = os.environ | {"DATABASE_URL": database.new_database(), "REDIS_URL": broker.url}
    database.restart()
"""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg2
import pytest
import redis as redis_client

START_SECONDS = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def lacking(reason):
    """Skips the test, or fails it in CI, where everything should be at hand."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))
    return found or lacking(f"{name} is not installed.")


class _Server:
    """A child process that keeps its folder and port from one start to the next."""

    account = {}
    crash_signal = signal.SIGKILL

    def __init__(self, folder, password):
        self.folder, self.password, self.port, self.process = folder, password, free_port(), None

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), stdout=output, stderr=output, cwd=self.folder, **self.account
            )
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)

    def stop(self, *, crash=False):
        """Drops every connection. After a crash, nothing is saved that was not yet on disk."""
        if self.process:
            self.process.send_signal(self.crash_signal if crash else signal.SIGINT)
            self.process.wait()
            self.process = None

    def restart(self, *, crash=False):
        self.stop(crash=crash)
        self.start()


class Postgres(_Server):
    crash_signal = signal.SIGQUIT  # pg_ctl's "immediate": it leaves no orphans, and the next start recovers

    def __init__(self, folder, password, settings):
        super().__init__(folder, password)
        self.settings = {"fsync": "off", "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        self.settings |= settings
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
        self.programs = Path(program("initdb", *debian)).resolve().parent
        if os.geteuid() == 0:  # it refuses to run as root
            user = pwd.getpwnam("nobody")
            os.chown(folder, user.pw_uid, user.pw_gid)
            self.account = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        words = ["--username=pixelproof", "--encoding=UTF8", "--no-locale", "--no-sync", "--auth=trust"]
        if password:
            (folder / "password").write_text(password)
            (folder / "password").chmod(0o644)
            words[-1:] = ["--auth=scram-sha-256", "--pwfile=password"]
        subprocess.run(
            [self.programs / "initdb", *words, "data"],
            stdout=subprocess.DEVNULL,
            cwd=folder,
            check=True,
            **self.account,
        )

    @property
    def url(self):
        return self.url_of("postgres")

    def url_of(self, database):
        secret = f":{quote(self.password, safe='')}" if self.password else ""
        return f"postgres://pixelproof{secret}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        """The URL of an empty database."""
        name = f"pixelproof_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name} {options}")
        return self.url_of(name)

    def command(self):
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        return [self.programs / "postgres", "-D", "data", "-p", str(self.port), *settings]

    def answers(self):
        try:
            psycopg2.connect(self.url).close()
        except psycopg2.OperationalError:
            return False
        return True


class Redis(_Server):
    """It saves nothing, so a restart loses every message: the worst case."""

    @property
    def url(self):
        secret = f":{quote(self.password, safe='')}@" if self.password else ""
        return f"redis://{secret}127.0.0.1:{self.port}/0"

    def command(self):
        secret = ["--requirepass", self.password] if self.password else []
        return [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
            *secret,
        ]

    def answers(self):
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()  # the client would try again and again
            with redis_client.Redis.from_url(self.url) as client:
                return client.ping()
        except (OSError, redis_client.ConnectionError):
            return False


@contextmanager
def _running(kind, *arguments):
    # Not under pytest's tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="pixelproof-service-") as folder:
        server = kind(Path(folder), *arguments)
        try:
            server.start()
            yield server
        finally:
            server.stop(crash=True)


def postgres(*, password="", **settings):
    """Settings are those of postgresql.conf, such as fsync="on" or max_connections=300."""
    return _running(Postgres, password, settings)


def redis(*, password=""):
    return _running(Redis, password)
