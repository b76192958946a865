"""The benchmark's three tables. Import it once Django has started."""

import re
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client

from benchmarks.scale import filling, pages
from benchmarks.scale.filling import LARGE, PILOT, REVIEWED, SMALL, STUDY
from benchmarks.scale.measuring import Cost, apart, cost_of
from pixelproof.apps.catalog.models import Dataset, Instance, World
from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services.exporting import export_dataset
from pixelproof.apps.evaluations.models import DatasetReport, Response
from pixelproof.formats.writing import WRITERS
from pixelproof.infrastructure.kept import forget_all
from review.audit.ranking import rank
from review.models import Assignment
from review.reports.csv_files import FILES
from review.services.studies import create_study
from review.study_params import NewStudy
from review.targeting.rounds import add_round

SECONDS = 1
GROWTH_MB = 20  # the most that the larger export may need beyond the smaller
_client = Client(headers={"host": "localhost"})


def prepare(worlds: int) -> None:
    if not Dataset.objects.filter(name=REVIEWED).exists():
        if World.objects.exists() or Dataset.objects.exists():
            raise click.ClickException("The database holds other data. Give the benchmark an empty one.")
        click.echo(f"Filled the database in {apart(_fill, worlds).seconds:.0f} s.")
    sizes = {"worlds": World, "instances": Instance, "reviews": Assignment, "responses": Response}
    held = ", ".join(f"{model._default_manager.count():,} {name}" for name, model in sizes.items())
    click.echo(f"On {connection.display_name}, all simulated: {held}.")
    _client.force_login(User.objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)[0])
    import_module("pixelproof.wsgi")  # the server's start-up
    _get("/admin/password_change/")  # like the login page, this loads the admin's frame


def open_pages(only: str) -> list[str]:
    """Prints a row for each page, and returns those that miss the target."""
    click.echo("\n| Page | First opening, s | CPU, s | Again, s | Queries |\n|---|---|---|---|---|")
    missed = []
    for path in filter(re.compile(only).search, apart(_discover)):
        forget_all()  # what an earlier page has worked out and kept
        first, again = apart(_open_twice, path)
        click.echo(
            f"| {path} | {first.seconds:.2f} | {first.cpu:.2f} | {again.seconds:.2f} | {first.queries} |"
        )
        missed += [path] * (max(first.seconds, again.seconds) >= SECONDS)
    return missed


def run_long_work(only: str) -> None:
    """What is no page, and so has no target. It goes first, as the audit's page is read from the job's result."""
    click.echo("\n| Work | s | CPU, s | MB |\n|---|---|---|---|")
    dataset, fixed = (Dataset.objects.get(name=name) for name in (REVIEWED, Dataset.FIXED))
    work: dict[str, tuple[Any, ...]] = {
        "the job that audits every world": (_audit, dataset),
        "a round of a targeted study of every world": (_plan_round, dataset),
        "accuracy.csv, with a row for each world and model": (
            _download,
            f"{DatasetReport.url_of(fixed.pk)}?csv=accuracy",
        ),
    }
    for name in filter(re.compile(only).search, work):
        cost = apart(*work[name])
        click.echo(f"| {name} | {cost.seconds:.1f} | {cost.cpu:.1f} | {cost.megabytes:.0f} |")


def run_exports(only: str) -> list[str]:
    click.echo("\n| Export | Smaller: MB | s | Larger: MB | s | CPU, s |\n|---|---|---|---|---|---|")
    ids = dict(Dataset.objects.values_list("name", "pk"))
    exports: dict[str, list[tuple[Any, ...]]] = {
        **{
            f"{name}.csv": [(_download, f"/studies/{slug}/{name}.csv") for slug in (PILOT, STUDY)]
            for name in FILES
        },
        "responses.csv": [
            (_download, f"{DatasetReport.url_of(ids[name])}?csv=responses") for name in (SMALL, Dataset.FIXED)
        ],
        **{f"export {form}": [(_export, name, form) for name in (SMALL, LARGE)] for form in WRITERS},
    }
    missed = []
    for name in filter(re.compile(only).search, exports):
        small, large = (apart(*run) for run in exports[name])
        cells = f"{small.megabytes:.0f} | {small.seconds:.1f} | {large.megabytes:.0f} | {large.seconds:.1f}"
        click.echo(f"| {name} | {cells} | {large.cpu:.1f} |")
        missed += [name] * (large.megabytes - small.megabytes > GROWTH_MB)
    return missed


def _fill(worlds: int) -> Cost:
    def work() -> None:
        filling.fill(worlds)
        if connection.vendor == "postgresql":  # what its autovacuum would have done as the data came in
            connection.cursor().execute("VACUUM ANALYZE")

    return cost_of(work)


def _audit(dataset: Dataset) -> Cost:
    return cost_of(lambda: rank(dataset=dataset))


def _plan_round(dataset: Dataset) -> Cost:
    with transaction.atomic():
        study = create_study(
            NewStudy(slug="targeted", dataset=dataset.name, reviewers=("Simulated",), budget=100_000)
        )
        cost = cost_of(lambda: add_round(study=study))
        transaction.set_rollback(True)
    return cost


def _discover() -> list[str]:
    return pages.every_page(_client)


def _get(path: str) -> None:
    reply = pages.get(_client, path)
    if reply.status_code != 200:
        raise click.ClickException(f"{path} answered {reply.status_code}.")
    for _ in reply:
        pass


def _download(path: str) -> Cost:
    return cost_of(lambda: _get(path))


def _open_twice(path: str) -> tuple[Cost, Cost]:
    return _download(path), _download(path)


def _export(name: str, form: str) -> Cost:
    dataset = Dataset.objects.get(name=name)
    with tempfile.TemporaryDirectory() as out:
        return cost_of(lambda: export_dataset(Export(dataset=dataset.name, format=form), out=Path(out)))
