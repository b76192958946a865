"""`pixelproof study ...`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.declared import takes, working
from pixelproof.cli.output import Result, asking, prints_result
from pixelproof.errors import InputError
from pixelproof.formats.ratings.params import ReadRatings
from review.study_params import NewStudy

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
@takes(NewStudy)
@click.option("--reviewers", "listed", metavar="A,B", default="", help="Several names at once.")
def create(given: dict[str, Any], *, listed: str) -> Result:
    """Draw a sample and open the study."""
    names = [name for name in (*listed.split(","), *given.get("reviewers", ())) if name.strip()]
    with working(params := NewStudy.of(given | {"reviewers": names}), "Drawing the sample"):
        from django.conf import settings

        from review.services.log import LEFT_OUT
        from review.services.studies import create_study

        made = create_study(params)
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
    from review.reports.output import report_json, report_text
    from review.reports.report import StudyReport
    from review.services import log

    log.record_look(study=found, actor=log.COMMAND_LINE, what="the report")
    with one_moment():
        made = StudyReport(Account(found, pseudonyms=pseudonyms))
        return Result(report_json(made), report_text(made))


@study.command()
@click.argument("slug")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder for the files."
)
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
        with asking():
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
