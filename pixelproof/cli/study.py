"""`pixelproof study ...`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.declared import takes
from pixelproof.cli.output import Result, prints_result
from pixelproof.errors import InputError
from pixelproof.formats.ratings.params import ReadRatings

if TYPE_CHECKING:
    from review.models import Reviewer, Study

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
pseudonyms_option = click.option("--pseudonyms", is_flag=True, help="R1, R2 and so on in place of names.")


@click.group()
def study() -> None:
    """Run a blind review of a dataset."""


def find_study(slug: str) -> "Study":
    open_database()
    from review.models import Study

    return Study.named(slug)


@study.command()
@click.argument("slug")
@click.option("--dataset", required=True)
@click.option("--reviewers", metavar="A,B", default="", help="Their names. Each gets a link.")
@click.option("--reviewer", "named", metavar="NAME", multiple=True, help="One name, which may hold a comma.")
@click.option("--sample", type=int, help="How many instances. Default: all, one per scene.")
@click.option("--seed", type=int)
@click.option("--stratify-by", type=click.Choice(["experiment", "profile", "world"]))
@click.option("--stratum", "strata", metavar="NAME=SIZE", multiple=True, help="Default: an even split.")
@click.option("--ids", "id_file", type=_FILE, help="These instances: a list, or a table's id column.")
@click.option("--budget", type=int, help="Target up to this many reviews where labels are most in doubt.")
@click.option(
    "--hunt", type=click.Choice(["instances", "worlds"]), help="What --budget seeks. Default: worlds."
)
@click.option("--second-on-doubt", is_flag=True, help="A second review only after a mismatch or a flag.")
@click.option("--random-share", type=float, help="Of a targeted study, for its rates. Default: 0.2.")
@click.option("--reviews-per-item", type=int, help="Default: 2, or 1 with --budget.")
@click.option("--title", help="Reviewers see it.")
@click.option("--guidelines", type=_FILE, help="A text file for reviewers.")
@click.option("--claim-minutes", type=int, help="How long an unanswered instance is held. Default: 30.")
@click.option("--reveal-batch", type=int, help="Hold recorded answers back until this many are locked.")
@click.option("--quick", is_flag=True, help="An answer that matches ends the review, with no verdict.")
@click.option("--practice-items", type=int)
@click.option("--attention-checks", type=int)
@click.option("--scratch-layer/--no-scratch-layer", default=True, help="Drawing on the image. Default: on.")
@click.option("--proofs/--no-proofs", default=True, help="A world's proof, after the reveal. Default: on.")
@click.option(
    "--categories/--no-categories", default=False, help="Kinds of fault under the flags. Default: off."
)
@click.option("--max-participants", type=int, help="Turns the open link on, for this many people.")
@click.option("--max-items-per-reviewer", type=int)
@click.option("--consent", "consent_text", type=_FILE, help="A text file that participants must agree to.")
@click.option("--completion-url")
@click.option("--completion-code")
@click.option("--completion-percent", type=int, help="Of their share, what earns the code. Default: 80.")
@click.option("--max-failed-checks", type=int, help="More than this forfeits the code. Default: no limit.")
@click.option("--incomplete-url", help="For those who fall short.")
@click.option("--incomplete-code", help="For those who fall short.")
@prints_result
def create(slug: str, dataset: str, reviewers: str, strata: tuple[str, ...], **options: Any) -> Result:
    """Draw a sample and open the study."""
    open_database()
    from django.conf import settings

    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.formats.id_lists import read_ids
    from review.services.log import LEFT_OUT
    from review.services.sampling import parse_quotas
    from review.services.studies import create_study

    named, id_file = options.pop("named", ()), options.pop("id_file", None)
    given = {name: _text(v) if isinstance(v, Path) else v for name, v in options.items() if v is not None}
    made = create_study(
        slug=slug,
        dataset=get_dataset(name=dataset),
        reviewers=[name for name in (*reviewers.split(","), *named) if name.strip()],
        ids=read_ids(id_file) if id_file else None,
        quotas=parse_quotas(strata),
        **given,
    )
    invited = [_invitation(reviewer) for reviewer in made.reviewers.all()]
    open_link = settings.PUBLIC_URL + made.join_path if made.max_participants else None
    more = f" so far and a budget of {made.budget} reviews" if made.budget else ""
    lines = [f"The study {made.slug} is open, with {made.item_count} instances{more}."]
    lines += [f"  {each['name']}: {each['invite_url']}" for each in invited]
    lines += [f"  Open link: {open_link}"] if open_link else []
    left_out = made.log.filter(action=LEFT_OUT).first()
    lines += [f"Left out: {left_out.detail}."] if left_out else []
    data = {"study": made.slug, "items": made.item_count, "reviewers": invited, "open_link": open_link}
    data["repeats"] = left_out.data["ids"] if left_out else []
    return Result(data, "\n".join(lines))


@study.command()
@click.argument("slug")
@pseudonyms_option
@prints_result
def report(slug: str, pseudonyms: bool) -> Result:
    """Flags, agreement and accuracy."""
    found = find_study(slug)
    from pixelproof.infrastructure.moments import one_moment
    from review.reports.account import Account
    from review.reports.as_json import report_json
    from review.reports.report import StudyReport
    from review.reports.text import report_text
    from review.services import log

    log.record_look(study=found, actor=log.COMMAND_LINE, what="the report")
    with one_moment():
        made = StudyReport(Account(found, pseudonyms=pseudonyms))
        return Result(report_json(made), report_text(made))


@study.command()
@click.argument("slug")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@pseudonyms_option
@click.option("--activity", is_flag=True, help="Also activity.csv: skips, pins, checks and earlier verdicts.")
@prints_result
def export(slug: str, out: Path, pseudonyms: bool, activity: bool) -> Result:
    """Write reviews.csv, items.csv and agreement.csv."""
    found = find_study(slug)
    from pixelproof.formats.spreadsheet import write_csv
    from pixelproof.infrastructure.moments import one_moment
    from review.reports.account import Account
    from review.reports.csv_files import FILES
    from review.services import log

    out.mkdir(parents=True, exist_ok=True)
    log.record_look(study=found, actor=log.COMMAND_LINE, what="the CSV files")
    files = {out / f"{name}.csv": rows for name, rows in FILES.items() if activity or name != "activity"}
    with one_moment():
        account = Account(found, pseudonyms=pseudonyms)
        for path, rows in files.items():
            write_csv(path, rows(account))
    return Result({"study": slug, "files": list(map(str, files))}, "\n".join(map(str, files)))


@study.command()
@click.argument("slug")
@click.argument("new_status", metavar="[open|paused|closed]", required=False)
@prints_result
def status(slug: str, new_status: str | None) -> Result:
    """Show progress; or pause, close or reopen the study."""
    found = find_study(slug)
    from review.reports.progress import progress

    if new_status:
        from review.services import log, studies

        studies.set_status(study=found, status=new_status, actor=log.COMMAND_LINE)
    now = progress(found)
    text = f"{slug} is {found.status}: {now}." + (f"\n{now.label}. {now.advice}" if now.advice else "")
    return Result({"study": slug, **now.as_json()}, text)


@study.command()
@click.argument("slug")
@click.argument("action", type=click.Choice(["add", "revoke", "dismiss", "renew", "exclude", "rename"]))
@click.argument("name")
@click.option("--reason", default="", help="For the log, with exclude.")
@click.option("--to", "new_name", default="", metavar="NAME", help="The new name, with rename.")
@click.option("--yes", is_flag=True, help="Exclude without asking first. Only a terminal is asked.")
@prints_result
def reviewer(slug: str, action: str, name: str, reason: str, new_name: str = "", yes: bool = False) -> Result:
    """Add, rename, dismiss or exclude a reviewer, or revoke or renew their link."""
    found = find_study(slug)
    from review.services import log, reviewers

    if action == "rename" and not new_name:
        raise InputError("Give the new name with --to.")
    if action == "exclude" and not yes and sys.stdin.isatty() and found.status != "closed":
        cost = reviewers.cost_of_excluding(reviewers.get_reviewer(study=found, name=name))
        click.confirm(f"{cost} Go on?", abort=True, err=True)
    person = reviewers.manage(
        study=found, action=action, name=name, actor=log.COMMAND_LINE, reason=reason, new_name=new_name
    )
    data = _invitation(person) | {"status": person.status}
    return Result(
        data, f"{person.name}: {data['invite_url'] if person.status == 'active' else person.status}"
    )


@study.command("import-ratings")
@click.argument("slug")
@takes(ReadRatings)
def import_ratings(given: dict[str, Any], slug: str) -> Result:
    """Add ratings that were collected elsewhere, or another study's reviews.csv."""
    found = find_study(slug)
    from review.services import log, outside_ratings

    done = outside_ratings.import_file(study=found, params=ReadRatings.of(given), actor=log.COMMAND_LINE)
    return Result(done.as_json(), str(done))


def _invitation(person: "Reviewer") -> dict[str, str]:
    from django.conf import settings

    return {
        "name": person.name,
        "invite_url": settings.PUBLIC_URL + person.invite_path,
        "token": person.token,
    }


def _text(path: Path) -> str:
    from pixelproof.formats.tables.encoding import read_text

    return read_text(path).strip()
