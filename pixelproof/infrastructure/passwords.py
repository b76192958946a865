"""Whether the configured PostgreSQL and Redis let in, over the network, whoever has no password."""

import re
from contextlib import closing, suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.db import connections

_ANY_ADDRESS = ("*", "0.0.0.0", "::")


class OpenService(NamedTuple):
    name: str
    remedy: str


OPEN_REDIS = OpenService(
    "Redis",
    "Set requirepass in redis.conf, restart Redis, and use redis://:PASSWORD@HOST:6379/0 as REDIS_URL.",
)
OPEN_POSTGRESQL = OpenService(
    "PostgreSQL",
    "Run \\password in psql, change trust to scram-sha-256 in pg_hba.conf, and put the password in DATABASE_URL.",
)


def open_services() -> list[OpenService]:
    return [OPEN_POSTGRESQL] * database_is_open() + [OPEN_REDIS] * broker_is_open()


def database_is_open() -> bool:
    """A password in the URL proves nothing: what counts is whether the server asked for it."""
    ours: Any = connections["default"]
    if ours.vendor != "postgresql" or "sslcert" in ours.settings_dict["OPTIONS"]:
        return False
    with ours.cursor() as cursor:
        if not (link := ours.connection.info).host.startswith(("/", "@")):
            return not link.used_password
        # We came in by its Unix socket, and the same server may listen on a port too.
        cursor.execute("SHOW listen_addresses")
        (addresses,) = cursor.fetchone()
    for host in addresses.replace(",", " ").split():
        way = ours.get_connection_params() | {
            "host": "localhost" if host in _ANY_ADDRESS else host,
            "port": link.port,
        }
        with suppress(ours.Database.OperationalError), closing(ours.Database.connect(**way)) as other:
            if not other.info.used_password:
                return True
    return False


def broker_is_open() -> bool:
    """Redis may know our user and still leave its default one open. One that does not answer is not open."""
    given = urlsplit(settings.CELERY_BROKER_URL)
    if given.scheme not in ("redis", "rediss"):
        return False
    import redis  # noqa: PLC0415 (slow to load)

    secret = ("username", "password", "ssl_certfile", "ssl_keyfile")
    query = urlencode([pair for pair in parse_qsl(given.query) if pair[0] not in secret])
    query = re.sub(r"=CERT_(\w+)", lambda found: f"={found[1].lower()}", query)  # kombu's spelling
    bare = given._replace(netloc=given.netloc.rpartition("@")[2], query=query).geturl()
    try:
        with redis.Redis.from_url(bare, socket_timeout=5, socket_connect_timeout=5) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
