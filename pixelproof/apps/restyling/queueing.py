"""Queues the restylings that the admin and the API ask for."""

from dataclasses import asdict, fields
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import enqueue
from pixelproof.apps.restyling.drafts import Scope, find_drafts
from pixelproof.apps.restyling.restyling import RestyleOrder, dry_run
from pixelproof.vlm.edits import Editor

RESTYLE, RESTYLE_UPLOAD = "restyle", "restyle-upload"


def order_of(**given: Any) -> RestyleOrder:
    """From the flat options of a command, a form or a request. What is empty keeps its default."""

    def part(kind: Any) -> dict[str, Any]:
        return {
            each.name: given[each.name] for each in fields(kind) if given.get(each.name) not in (None, "")
        }

    editor: dict[str, Any] = {"model": "", **part(Editor)}
    return RestyleOrder(Scope(**part(Scope)), Editor(**editor), **part(RestyleOrder))


def queue_restyle(*, order: RestyleOrder) -> Job:
    dry_run(order=order)  # so that a mistake is named now, and not by a job
    params = asdict(order)
    params |= params.pop("scope") | params.pop("editor")
    return enqueue(kind=RESTYLE, label=f"Restyle {order.scope.dataset}", params=params)


def queue_upload(*, scope: Scope, file: "UploadedFile[bytes]", dry_run: bool = False) -> Job:
    find_drafts(scope)
    params = {"token": uploads.receive(file=file), "scope": asdict(scope), "dry_run": dry_run}
    return enqueue(kind=RESTYLE_UPLOAD, label=f"Add restyled images of {scope.dataset}", params=params)
