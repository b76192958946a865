"""The processes of deploy/compose.yaml without containers, each with a data folder of its own."""

import json
import re
import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx2
import yaml

from tests.support.outside import DEPLOY, bare_environment, proxy
from tests.support.servers import PIXELPROOF, eventually, run
from tests.support.services import free_port, postgres, redis


def composed(service, **values):
    """The service's command and variables, with `values` as its .env file."""
    text = re.sub(
        r"\$\{(\w+):\?[^}]*}", lambda found: values[found[1]], (DEPLOY / "compose.yaml").read_text()
    )
    found = yaml.safe_load(text)["services"][service]
    return found["command"], found["environment"]


def filled_in(domain="review.example.org"):
    names = ("PIXELPROOF_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
    return {name: secrets.token_urlsafe(48).replace("-", "x") for name in names} | {
        "PIXELPROOF_DOMAIN": domain
    }


@contextmanager
def _started(words, env, log):
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [*PIXELPROOF, *words, "--json"], env=env, stdout=subprocess.PIPE, stderr=errors
        ) as child,
    ):
        try:
            yield child
        finally:
            child.terminate()


@contextmanager
def laboratory(folder, *, store, workers):
    port = free_port()
    values = filled_in(f"localhost:{port}")
    with ExitStack() as stack:
        database = stack.enter_context(postgres(password=values["POSTGRES_PASSWORD"]))
        broker = stack.enter_context(redis(password=values["REDIS_PASSWORD"]))
        shared = bare_environment() | store | {"DATABASE_URL": database.url, "REDIS_URL": broker.url}

        def start(service, name, *more):
            words, env = composed(service, **values)
            env |= shared | {"PIXELPROOF_HOME": str(folder / name), "HOME": str(folder / name)}
            return stack.enter_context(_started([*words, *more], env, folder / f"{name}.log")), env

        # All at once on an empty database, as Compose starts them.
        upstream = free_port()
        web, env = start("web", "web", "--host", "127.0.0.1", "--port", str(upstream), "--processes", "2")
        working = [start("worker", f"worker-{number}")[0] for number in range(workers)]
        trust = stack.enter_context(proxy(folder / "proxy", port=port, upstream=f"127.0.0.1:{upstream}"))
        ready = web.stdout.readline()
        assert ready, (folder / "web.log").read_text()
        url, login = json.loads(ready)["url"], run(env, "organiser", "olga")
        client = httpx2.Client(base_url=url, verify=trust, trust_env=False, timeout=60)
        stack.enter_context(client).headers["Authorization"] = f"Token {login['token']}"
        eventually(lambda: client.get("/healthz/jobs").json() == {"status": "ok", "workers": workers})
        yield SimpleNamespace(
            client=client, env=env, web=web, workers=working, broker=broker, login=login, values=values
        )
