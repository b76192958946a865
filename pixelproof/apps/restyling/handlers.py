"""The jobs that restyle drafts."""

from typing import Any

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.jobs import uploads
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from pixelproof.apps.restyling.drafts import Scope
from pixelproof.apps.restyling.folders import restyle_from_folder
from pixelproof.apps.restyling.outcome import Restyled
from pixelproof.apps.restyling.queueing import RESTYLE, RESTYLE_UPLOAD, order_of
from pixelproof.apps.restyling.restyling import restyle


@handler(RESTYLE)
def restyle_by_model(*, progress: Progress, **options: Any) -> Outcome:
    return _outcome(restyle(order=order_of(**options), progress=progress))


@handler(RESTYLE_UPLOAD)
def restyle_from_upload(*, progress: Progress, token: str, scope: dict[str, Any], dry_run: bool) -> Outcome:
    with uploads.local_copy(token) as path:
        done = restyle_from_folder(scope=Scope(**scope), path=path, dry_run=dry_run, progress=progress)
    uploads.discard(token)
    return _outcome(done)


def _outcome(done: Restyled) -> Outcome:
    target = Dataset.objects.filter(name=done.dataset).first()
    return Outcome(str(done), target.get_absolute_url() if target else "", done.as_json(), done.got_through)
