"""The jobs that have imported or checked an upload."""

from django.db.models import Q

from pixelproof.apps.catalog.params import Import
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import params_of


def upload_of(job: Job) -> str:
    """The token of its file."""
    return uploads.token_in(params_of(job).values()["file"])


def last_import(token: str) -> Job | None:
    of_upload = Q(params__file__icontains=token) | Q(params__token=token)  # as jobs up to 0.3.0 stored it
    return Job.objects.filter(of_upload, kind=Import.kind).order_by("pk").last()
