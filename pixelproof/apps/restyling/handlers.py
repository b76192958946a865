"""The jobs that restyle drafts."""

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.jobs.registry import Outcome, Run, handles
from pixelproof.apps.restyling.drafts import find_drafts
from pixelproof.apps.restyling.folders import restyle_from_folder
from pixelproof.apps.restyling.models import Edit
from pixelproof.apps.restyling.outcome import Restyled
from pixelproof.apps.restyling.params import AddRestyled, Restyle
from pixelproof.apps.restyling.restyling import dry_run, restyle


@handles(Restyle, check=dry_run)
def restyle_by_model(params: Restyle, run: Run) -> Outcome:
    left = run.left_of(params.cost_cap, Edit.objects.filter(model=params.editor.model))
    return _outcome(restyle(params.but(cost_cap=left), progress=run.progress))


@handles(AddRestyled, check=lambda params: find_drafts(params.scope))
def restyle_from_upload(params: AddRestyled, run: Run) -> Outcome:
    return _outcome(restyle_from_folder(params, progress=run.progress))


def _outcome(done: Restyled) -> Outcome:
    target = Dataset.objects.filter(name=done.dataset).first()
    link = target.get_absolute_url() if target else ""
    return Outcome(str(done), link, done.as_json(), done.got_through, stopped=bool(done.stop_reason))
