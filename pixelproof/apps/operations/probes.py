"""Asks the services that all machines share whether they answer, and which ones they are."""

import secrets
import socket
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection

from pixelproof.celery import app
from pixelproof.infrastructure.storage import store

IDENTITY = "identity"


def database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def broker() -> str:
    """Its description, without the host of Redis, which machines may know by different names. Raises OSError."""
    url = urlsplit(settings.CELERY_BROKER_URL)
    if url.scheme == "filesystem":
        return f"the queue of files in {settings.HOME} on {socket.gethostname()}"
    try:
        with app.connection_for_write() as link:
            link.ensure_connection(max_retries=0)
    except Exception as error:  # kombu, redis and the parsers of the URL each have their own
        raise OSError(str(error)) from error
    return f"Redis, database {url.path.strip('/') or 0}"


def store_identity() -> str:
    """A random name that the store itself holds: two machines read the same one only if they share it."""
    store.add(IDENTITY, secrets.token_hex(8).encode())
    return store.read(IDENTITY).decode(errors="replace")
