"""Reads the environment's variables into Django's settings. A bad value is an error that names its variable."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url

from pixelproof import paths
from pixelproof.errors import InputError

_ESCAPING = "In a password, write @ / : # ? as %40 %2F %3A %23 %3F."


def public_url(configured: str) -> SplitResult:
    last = paths.last_url().read_text().strip() if paths.last_url().exists() else ""
    url = configured or last or "http://127.0.0.1:8000"
    if not (parts := _split(url)) or parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"PIXELPROOF_URL must look like https://review.example.org, not {url!r}.")
    return parts


def proxies() -> int:
    given = os.environ.get("PIXELPROOF_PROXIES") or "0"
    if not (given.isascii() and given.isdecimal()):
        raise InputError(
            f"PIXELPROOF_PROXIES must be the number of proxies in front, such as 1, not {given!r}."
        )
    return int(given)


def lease_seconds() -> float:
    given = os.environ.get("PIXELPROOF_LEASE_SECONDS") or "30"
    with suppress(ValueError):
        if 2 <= float(given) <= 86_400:
            return float(given)
    raise InputError(f"PIXELPROOF_LEASE_SECONDS must be a number from 2 to 86400, not {given!r}.")


def database(home: Path) -> dict[str, Any]:
    found: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": "pixelproof.sqlite3"}
    if url := os.environ.get("DATABASE_URL"):
        try:
            found = dict(dj_database_url.parse(url))
        except ValueError:
            found = {"ENGINE": ""}
    if found["ENGINE"].endswith("sqlite3"):
        found["NAME"] = home / found["NAME"]  # a relative path must mean the same in every process
        found["OPTIONS"] = {
            # FULL: a review that was acknowledged outlives a power cut.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
            # A deferred transaction that turns to writing fails at once if another writes; this one waits.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        }
    elif found["ENGINE"].endswith("postgresql") and (found["NAME"] or "service" in found.get("OPTIONS", {})):
        # A machine that has vanished sends no refusal, and libpq would wait for it for hours.
        patience = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 5}
        found["OPTIONS"] = patience | found.get("OPTIONS", {})
    else:
        raise InputError(f"DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME. {_ESCAPING}")
    return found | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def broker(home: Path) -> tuple[str, dict[str, Any]]:
    """Its URL, and kombu's options for it."""
    if url := os.environ.get("REDIS_URL"):
        if "://" not in url or not (parts := _split(url)) or "@" in parts.path + parts.query + parts.fragment:
            raise InputError(f"REDIS_URL must look like redis://:PASSWORD@HOST:6379/0. {_ESCAPING}")
        if (
            parts.scheme == "rediss" and "ssl_cert_reqs=" not in parts.query
        ):  # kombu would take any certificate
            url += f"{'&' if parts.query else '?'}ssl_cert_reqs=required"
        return url, {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 1}
    (queue := home / "queue").mkdir(exist_ok=True)
    return "filesystem://localhost", {
        "data_folder_in": str(queue),
        "data_folder_out": str(queue),
        "control_folder": str(home / "queue-control"),
        "polling_interval": 0.1,
    }


def store(home: Path) -> dict[str, Any]:
    given = os.environ.get("PIXELPROOF_STORE") or "files"
    if "://" not in given:
        location = home / Path(given).expanduser()
        return {
            "BACKEND": "pixelproof.infrastructure.storage.AtomicFileStorage",
            "OPTIONS": {"location": location},
        }
    if (
        not (parts := _split(given))
        or parts.scheme != "s3"
        or not parts.netloc
        or {"@", ":"} & set(parts.netloc)
    ):
        raise InputError(
            "PIXELPROOF_STORE must be a folder, or look like s3://BUCKET/PREFIX. "
            "The server and the keys go in AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    if not (find_spec("storages") and find_spec("boto3")):
        raise InputError(
            "PIXELPROOF_STORE names S3, which needs the extra: pip install '.[s3]' in the checkout."
        )
    options = {"bucket_name": parts.netloc, "location": parts.path.strip("/")}
    return {"BACKEND": "pixelproof.infrastructure.s3.S3Store", "OPTIONS": options}


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises where it is no number
    except ValueError:
        return None
    return parts
