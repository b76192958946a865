"""Checks of what carries jobs and files between machines: the broker, the store and the workers."""

import secrets
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from django.conf import settings

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import queue_of
from pixelproof.apps.operations import probes, workers
from pixelproof.apps.operations.doctor.findings import Finding
from pixelproof.apps.operations.doctor.machine import room
from pixelproof.infrastructure.passwords import OPEN_REDIS, broker_is_open
from pixelproof.infrastructure.storage import store

_ONE_STORE = "Set PIXELPROOF_STORE to the same shared folder or s3://BUCKET on every machine."


def broker() -> Iterator[Finding]:
    try:
        found = probes.broker()
    except OSError as error:
        said = str(error).lower()
        if "without any password configured" in said:
            remedy = OPEN_REDIS.remedy
        elif "certificate" in said:
            remedy = "Name the authority that signed its certificate: add &ssl_ca_certs=FILE to REDIS_URL."
        elif "auth" in said or "password" in said:
            remedy = "Put the right password in REDIS_URL: redis://:PASSWORD@HOST:6379/0."
        else:
            remedy = "Start Redis, or correct REDIS_URL. Reviewing goes on meanwhile, and jobs wait."
        yield Finding("broker", "fail", f"It cannot be used: {error}", remedy)
        return
    yield Finding("broker", "pass", f"{found[0].upper()}{found[1:]}.")
    if not settings.CELERY_BROKER_URL.startswith(("redis://", "rediss://")):
        return
    if broker_is_open():
        detail = "Redis asks for no password, so whoever reaches its port can read, add and delete messages."
        yield Finding("broker password", "fail", detail, OPEN_REDIS.remedy)
    else:
        yield Finding("broker password", "pass", "The server asks for one.")


def writable_store() -> Iterator[Finding]:
    options = settings.STORAGES["default"]["OPTIONS"]
    bucket = options.get("bucket_name")
    name = f"doctor-{secrets.token_hex(8)}"
    try:
        store.add(name, b"probe")
        store.read(name)
        store.delete(name)
        probes.store_identity()
        any(store.walk("transfers"))
    except OSError as error:
        remedy = (
            f"Make the bucket {bucket}, and check AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. "
            "The key must be allowed to list, read, write and delete."
            if bucket
            else "Mount the folder that PIXELPROOF_STORE names, and run as the same user on every machine."
        )
        yield Finding("store", "fail", f"It cannot be used: {error}", remedy)
    else:
        yield (
            Finding("store", "pass", f"S3: {bucket}.") if bucket else room("store", Path(options["location"]))
        )


def images() -> Iterator[Finding]:
    """The oldest would be missed after a move of the store, and the newest if a worker has one of its own."""
    hashes = Instance.objects.exclude(image=None).values_list("image__shown_sha256", flat=True)
    sample = {*hashes.order_by("pk")[:10], *hashes.order_by("-pk")[:10]}
    if missing := sum(not store.exists(file_name(sha256)) for sha256 in sample):
        detail = f"The store lacks {missing} of the {len(sample)} oldest and newest images."
        yield Finding("images", "fail", detail, f"{_ONE_STORE} Copy the files of any earlier store into it.")
    elif sample:
        yield Finding("images", "pass", f"The {len(sample)} oldest and newest are in the store.")


def living_workers() -> Iterator[Finding]:
    living = workers.living()
    served = {queue for each in living for queue in each.queues}
    queued = Job.objects.filter(status=Job.Status.QUEUED).values_list("kind", flat=True)
    waiting = Counter(map(queue_of, queued))
    for queue in sorted({"default", *waiting} - served):
        yield Finding(
            "workers",
            "fail" if waiting[queue] else "warn",
            f"No worker takes the {queue} queue. Jobs that wait in it: {waiting[queue]}.",
            "Start `pixelproof serve` or `pixelproof worker`."
            if queue == "default"
            else f"Start `pixelproof worker --queue {queue}`.",
        )
    our_broker, our_store = workers.answer(probes.broker), workers.answer(probes.store_identity)
    for each in living:
        if our_broker and each.broker != our_broker:
            detail = (
                f"{each.name} uses {each.broker}." if each.broker else f"{each.name} has lost its broker."
            )
            yield Finding("workers", "fail", detail, "Give every machine the same REDIS_URL.")
        elif our_store and each.store != our_store:
            yield Finding("workers", "fail", f"{each.name} does not share this machine's store.", _ONE_STORE)
        elif each.version != version("pixelproof"):
            detail = f"{each.name} runs version {each.version}, and this machine {version('pixelproof')}."
            yield Finding("workers", "warn", detail, "Install the same version on every machine.")
        else:
            yield Finding("workers", "pass", f"{each.name} takes: {', '.join(each.queues)}.")
