"""The product as real processes on loopback, with a data folder and a database of their own."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psycopg2

PIXELPROOF = [sys.executable, "-m", "pixelproof"]


@contextmanager
def installation(home):
    """An environment for `pixelproof`: on PostgreSQL and Redis where the tests themselves are."""
    env = os.environ | {"PIXELPROOF_HOME": str(home)}
    env.pop("DJANGO_SETTINGS_MODULE", None)
    if not (url := env.get("DATABASE_URL")):
        yield env
        return
    name = f"pixelproof_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(url)) as server:
        server.autocommit = True
        server.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield env | {"DATABASE_URL": urlsplit(url)._replace(path=name).geturl()}
        finally:
            server.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running(env, *words):
    """Starts `serve` or `worker`, and gives the process and the JSON that it prints once it is ready."""
    with subprocess.Popen([*PIXELPROOF, *words, "--json"], env=env, stdout=subprocess.PIPE) as process:
        try:
            yield process, json.loads(process.stdout.readline())
        finally:
            process.terminate()


def run(env, *words):
    return json.loads(subprocess.check_output([*PIXELPROOF, *map(str, words), "--json"], env=env))


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.2)
    return found
