"""Health checks for a proxy or a monitor. They are public, so `doctor` alone gives names and causes."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from pixelproof.apps.operations import probes, workers

_NO_DATABASE = {"status": "the database does not answer"}


@never_cache
def web(request: HttpRequest) -> JsonResponse:
    """Reviewing needs neither the broker nor a worker, so they play no part."""
    try:
        probes.database()
    except Error:
        return JsonResponse(_NO_DATABASE, status=503)
    return JsonResponse({"status": "ok"})


@never_cache
def jobs(request: HttpRequest) -> JsonResponse:
    """Whether a job that is queued now would run."""
    try:
        living = workers.living()
    except Error:
        return JsonResponse(_NO_DATABASE, status=503)
    broker, store = workers.answer(probes.broker), workers.answer(probes.store_identity)
    serving = [each for each in living if "default" in each.queues]
    if not broker:
        status = "the broker does not answer"
    elif not store:
        status = "the store does not answer"
    elif not serving:
        status = "no worker is running"
    elif any((each.broker, each.store) != (broker, store) for each in living):
        status = "a worker does not share the broker or the store"
    else:
        status = "ok"
    return JsonResponse({"status": status, "workers": len(living)}, status=200 if status == "ok" else 503)
