"""Which workers live. Each says so in the database, so the answer does not depend on the broker."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from importlib.metadata import version
from typing import Any

from celery.signals import worker_ready
from django.db import Error, connection
from django.db.models.functions import Now

from pixelproof.apps.catalog.services.deleting import clear_deleted
from pixelproof.apps.console.models import Worker
from pixelproof.apps.jobs import QUEUES
from pixelproof.apps.jobs.runner import LEAVING
from pixelproof.apps.operations import probes
from pixelproof.infrastructure.locks import named_lock

BEAT_SECONDS = 10
SILENCE = timedelta(seconds=35)
logger = logging.getLogger(__name__)


def living() -> list[Worker]:
    return list(Worker.objects.filter(seen_at__gt=Now() - SILENCE).order_by("name"))  # by one clock


def beat(*, name: str, queues: Sequence[str]) -> None:
    state = {"broker": answer(probes.broker), "store": answer(probes.store_identity)}
    Worker.objects.filter(seen_at__lt=Now() - SILENCE).delete()
    Worker.objects.update_or_create(
        name=name, defaults=state | {"queues": queues, "version": version("pixelproof"), "seen_at": Now()}
    )


def answer(probe: Callable[[], str]) -> str:
    try:
        return probe()
    except OSError:
        return ""


@worker_ready.connect
def _arrive(sender: Any, **kwargs: Any) -> None:
    consumed = sender.app.amqp.queues.consume_from
    queues = [name for name, at_broker in QUEUES.items() if at_broker in consumed]
    # No daemon, so that it removes its row before the process ends.
    threading.Thread(target=_beat_until_shutdown, args=[queues]).start()
    threading.Thread(target=_finish_deletions, daemon=True).start()


def _finish_deletions() -> None:
    with suppress(Error, OSError), named_lock("store"):  # or else the next import or deletion does
        clear_deleted()
    connection.close()


def _beat_until_shutdown(queues: Sequence[str]) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    while not LEAVING.is_set() and threading.main_thread().is_alive():
        try:
            beat(name=name, queues=queues)
        except Error as error:
            logger.warning("The heartbeat waits for the database: %s", error)
        connection.close()
        LEAVING.wait(BEAT_SECONDS)
    with suppress(Error):
        Worker.objects.filter(name=name).delete()
