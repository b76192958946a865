"""The job that freezes a release."""

from pixelproof.apps.jobs.registry import Outcome, Run, handles
from pixelproof.apps.releases.services.releasing import check_releasable, freeze
from pixelproof.formats.release.edition import Freeze


@handles(Freeze, check=check_releasable)
def release(params: Freeze, run: Run) -> Outcome:
    done = freeze(params, actor=run.actor, progress=run.progress)
    return Outcome(str(done), done.release.get_absolute_url(), done.as_json())
