"""The jobs that freeze a release and restyle drafts."""

from typing import Any

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services import uploads
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.jobs.registry import Outcome, Progress, handler
from pixelproof.apps.releases.services.drafts import Scope
from pixelproof.apps.releases.services.folders import restyle_from_folder
from pixelproof.apps.releases.services.outcome import Restyled
from pixelproof.apps.releases.services.queueing import RELEASE, RESTYLE, RESTYLE_UPLOAD, order_of
from pixelproof.apps.releases.services.releasing import freeze
from pixelproof.apps.releases.services.restyling import restyle
from pixelproof.formats.release.facts import Edition


@handler(RELEASE)
def release(*, progress: Progress, dataset: str, edition: dict[str, Any], actor: str) -> Outcome:
    done = freeze(
        dataset=get_dataset(name=dataset), edition=Edition(**edition), actor=actor, progress=progress
    )
    return Outcome(str(done), done.release.get_absolute_url(), done.as_json())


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
