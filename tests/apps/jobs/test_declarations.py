"""One declaration gives a job's options, serializer, form and stored parameters."""

import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import click
import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections

from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services.datasets import rename_dataset
from pixelproof.apps.catalog.services.deleting import delete_dataset
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services import importing
from pixelproof.apps.jobs import queue, runner, uploads
from pixelproof.apps.jobs.api import serializer_for
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import Outcome, params_of
from pixelproof.apps.jobs.usage import using
from pixelproof.apps.restyling.params import Restyle
from pixelproof.cli.declared import takes
from pixelproof.cli.output import Result
from pixelproof.errors import ConflictError
from pixelproof.params import Interface, Params, offered, option, required, spell
from tests.support.factories import make_dataset
from tests.support.forms import form_in
from tests.support.jobs import declare
from tests.support.samples import catalogue

pytestmark = pytest.mark.django_db
EVALUATION = {"evaluators": ["big"], "dataset": "d", "cost_cap": 0.1}


class Paint(Params):
    wall: str = required(argument=True)
    coats: int = option(2, "How many.", label="Coats of paint", low=1)
    drips: str = option("", flag="--faulty", label="Faulty patches", choices=("keep", "skip"))
    rooms: tuple[str, ...] = option((), flag="--room")
    litres: Mapping[str, int] = option({})
    primed: bool = option(True, flag="--primed/--bare")


@pytest.fixture
def post(organiser):
    return lambda path, body: organiser.post(f"/api/v1/{path}/", body, content_type="application/json")


@pytest.fixture
def paid(model_server):
    """The dataset "d", and an evaluator whose calls cost ten cents each."""
    prices = {"input_price": 100, "output_price": 0}
    Evaluator.objects.create(name="big", model="big", base_url=model_server.url, concurrency=1, **prices)
    return make_dataset("d")


def predictions(dataset, answer="yes", column="prediction"):
    rows = "".join(f"{key},{answer}\n" for key in dataset.instances.values_list("key", flat=True))
    return SimpleUploadedFile("replies.csv", f"id,{column}\n{rows}".encode())


@contextmanager
def in_use_elsewhere(dataset):
    """From another thread, since PostgreSQL lets a connection past its own locks."""
    use = using(Export(dataset=dataset, format="jsonl"))
    with ThreadPoolExecutor(1) as other:
        other.submit(use.__enter__).result()
        try:
            yield
        finally:
            other.submit(use.__exit__, None, None, None).result()
            other.submit(connections.close_all).result()


def test_every_interface_reads_the_same_parameters():
    wanted = Paint(wall="w", drips="keep", rooms=("a, b", "c"), litres={"x=y": 3}, primed=False)
    read = []
    command = click.command("paint")(
        takes(Paint)(lambda given: read.append(Paint.of(given)) or Result({}, ""))
    )
    CliRunner().invoke(command, ["w", "--faulty=keep", "--room=a, b", "--room=c", "--litres=x=y=3", "--bare"])
    form = ParamsForm(Paint, {"wall": "w", "drips": "keep", "rooms": "a, b\r\nc", "litres": "x=y=3"})
    api = serializer_for(Paint)(data=wanted.as_json())
    assert form.is_valid() and api.is_valid()
    assert [*read, form.params, Paint.of(api.validated_data), Paint.of(wanted.as_json())] == [wanted] * 4


def test_a_form_shows_a_fault_at_its_field_and_under_its_label():
    assert ParamsForm(Paint, {"wall": "w", "coats": 0}).errors == {
        "coats": ["“Coats of paint” must be at least 1, not 0."]
    }


@pytest.mark.parametrize(
    ("interface", "spelled"),
    [
        (Interface.COMMAND, "--faulty keep stores them, or raise --coats now"),
        (Interface.FORM, "“Faulty patches: keep” stores them, or raise “Coats of paint” now"),
        (Interface.API, "`drips: keep` stores them, or raise `coats` now"),
    ],
)
def test_each_interface_spells_a_parameter_in_its_own_way(interface, spelled):
    untouched = "The row's text is '--coats', in a--b. Run `paint --coats 3`."
    message = f"--faulty keep stores them, or raise --coats now. {untouched}"
    assert spell(message, interface, Paint) == f"{spelled}. {untouched}"


def test_help_needs_neither_django_nor_a_database(tmp_path):
    code = """
import sys, click
from pixelproof.cli.main import main
for name in "export release restyle evaluate predictions split train transfer generate study serve".split():
    main.get_command(click.Context(main), name)
assert "django" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], env={"PIXELPROOF_HOME": str(tmp_path / "home")}, check=True)
    assert not (tmp_path / "home").exists()


def test_the_api_refuses_a_mistyped_key(post, paid):
    reply = post("evaluations", {"evaluators": ["big"], "dataset": "d", "costcap": 1})
    assert (reply.status_code, "no setting 'costcap'" in reply.text, Job.objects.count()) == (400, True, 0)


def test_work_that_is_asked_for_twice_spends_its_cap_once_and_reads_stopped(post, paid, run_jobs, organiser):
    first, second = (post("evaluations", EVALUATION).json()["id"] for _ in range(2))
    run_jobs()
    job = Job.objects.get()
    assert (first, second, job.status) == (job.pk, job.pk, "stopped")
    assert list(Response.objects.values_list("cost", flat=True)) == [0.1]
    assert ">Stopped</span>" in organiser.get(job.get_absolute_url()).text
    assert post("evaluations", EVALUATION).json()["id"] != first


def test_a_group_that_is_asked_for_twice_is_queued_once(post):
    body = {"worlds": [catalogue("a").slug, catalogue("b").slug]}
    assert post("replays", body).json()["id"] == post("replays", body).json()["id"]
    assert Job.objects.count() == 3


def test_a_file_that_is_sent_twice_is_one_job_and_another_of_its_name_and_size_is_not(organiser):
    dataset = make_dataset("d")
    sent = [{"dataset": "d", "name": "m", "file": predictions(dataset, answer)} for answer in "AAB"]
    first, again, other = (organiser.post("/api/v1/evaluations/import/", body).json()["id"] for body in sent)
    assert first == again != other


def test_a_dataset_is_kept_under_a_job_and_under_a_command(post, paid):
    job = Job.objects.get(pk=post("evaluations", EVALUATION).json()["id"])
    with pytest.raises(ConflictError, match="'Evaluate big on d' is using"):
        delete_dataset(dataset=paid)
    queue.cancel(job=job)
    with in_use_elsewhere("d"):
        with pytest.raises(ConflictError, match="A command"):
            delete_dataset(dataset=paid)
        with pytest.raises(ConflictError, match="A command"):
            rename_dataset(dataset=paid, name="e")
    assert delete_dataset(dataset=paid) == 4


def test_an_import_of_predictions_that_is_cancelled_stores_nothing(organiser, run_jobs, monkeypatch):
    body = {"dataset": "d", "name": "m", "file": predictions(make_dataset("d"))}
    job = Job.objects.get(pk=organiser.post("/api/v1/evaluations/import/", body).json()["id"])
    read = importing.read_predictions
    monkeypatch.setattr(importing, "read_predictions", lambda *a, **k: queue.cancel(job=job) or read(*a, **k))
    run_jobs()
    assert (Job.objects.get().status, Response.objects.count(), Evaluator.objects.count()) == (
        "cancelled",
        0,
        0,
    )


def test_work_that_finishes_before_a_cancel_reaches_it_reads_done(monkeypatch, run_jobs):
    queue.submit(declare(monkeypatch, lambda params, run: queue.cancel(job=run.job) or Outcome("Stored."))())
    run_jobs()
    assert Job.objects.values_list("status", "summary").get() == (
        "done",
        "It finished before it could be cancelled.\nStored.",
    )


def test_a_worker_that_leaves_hands_its_job_back(monkeypatch):
    monkeypatch.setattr(runner, "LEAVING", leaving := type(runner.LEAVING)())
    job = queue.submit(declare(monkeypatch, lambda params, run: leaving.set() or run.progress(1, 2))())
    runner.run(job_id=job.pk)
    assert Job.objects.values_list("status", "attempt").get() == ("queued", 0)


def test_a_failed_job_names_the_field_and_leads_back_to_the_filled_form(organiser, run_jobs):
    dataset = make_dataset("d")
    sent = {"dataset": dataset.pk, "lettered": "on", "file": predictions(dataset)}
    page = organiser.post("/evaluations/import/", sent).url
    run_jobs()
    job, shown = Job.objects.get(), organiser.get(page).text
    assert "“Model”" in shown and "--name" not in shown
    assert "`name`" in organiser.get(f"/api/v1/jobs/{job.pk}/").json()["summary"]

    back = f"/evaluations/import/?job={job.pk}"
    assert back in shown
    organiser.post(back, form_in(organiser.get(back), "file_kept") | {"name": "m"})
    run_jobs()
    latest = Job.objects.first()
    assert (latest.status, latest.params["lettered"], Response.objects.count()) == ("done", True, 4)


def test_restylings_form_has_the_apis_options_and_asks_before_it_adds(organiser):
    in_form, in_api = (
        {each.name for each in offered(Restyle, one)} for one in (Interface.FORM, Interface.API)
    )
    assert in_api - in_form == {"dry_run"}  # which is a button
    url = f"/datasets/{make_dataset('d', task='maze').pk}/restyle/"
    make_dataset("d-restyled"), make_dataset("other")
    asked = organiser.post(url, {"model": "m"})
    assert "There is a dataset named &#x27;d-restyled&#x27; already" in asked.text
    ticked = form_in(asked, "model") | {"add": "on"}
    assert "named &#x27;other&#x27; already" in organiser.post(url, ticked | {"into": "other"}).text
    assert not Job.objects.exists()
    assert organiser.post(url, ticked).status_code == 302


def test_the_jobs_that_earlier_releases_stored_are_read(paid):
    world, big = catalogue(), Evaluator.objects.get()
    token = uploads.receive(file=ContentFile(b"", name="a.zip"))
    file, version = str(uploads.path_of(token)), world.current_id
    asking = {"evaluator_ids": [big.pk], "five": False, "cost_cap": None, "queued_at": "2026-01-01T00:00:00Z"}
    stored_and_meant = [
        ("export", {"token": token, "name": "d", "format": "jsonl"}, {"dataset": "d", "labels": "recorded"}),
        ("release", {"dataset": "d", "edition": {"version": "1", "url": ""}, "actor": "a"}, {"version": "1"}),
        ("restyle", {"dataset": "d", "model": "m", "tasks": [], "prompts": {}, "take": 2}, {"take": 2}),
        ("restyle-upload", {"token": token, "scope": {"dataset": "d"}, "dry_run": False}, {"file": file}),
        (
            "evaluate",
            asking | {"dataset_id": paid.pk, "version_ids": []},
            {"evaluators": ["big"], "dataset": "d"},
        ),
        ("evaluate", asking | {"dataset_id": None, "version_ids": [version]}, {"worlds": [world.slug]}),
        ("import predictions", {"dataset_id": paid.pk, "stored": file, "name": ""}, {"file": file}),
        ("score again", {"dataset_id": None, "evaluator_ids": [], "judge_id": big.pk}, {"judge": "big"}),
        (
            "split",
            {"token": token, "dataset_id": paid.pk, "design": {"hold_out_worlds": 2}},
            {"hold_out_worlds": 2},
        ),
        (
            "train",
            {"pk": 3, "processes": 0, "checkpoint_steps": 5, "background": False},
            {"checkpoint_steps": 5},
        ),
        ("transfer", {"pk": 3, "processes": 2}, {"pk": 3, "processes": 2}),
        (
            "generate",
            {"name": "g", "per_world": 1, "difficulty": None, "worlds": [world.pk]},
            {"worlds": [world.slug]},
        ),
        ("verify", {"seed": None, "difficulty": None, "version": version}, {"version": version}),
        (
            "replay",
            {"scenes": 7, "seed": 0, "difficulty": None, "version": version},
            {"scenes": 7, "seed": 0},
        ),
        ("rerender", {"version": version}, {"version": version}),
        ("pattern", {"version": version}, {"version": version}),
        ("mask", {"instance": 5}, {"instance": 5}),
        ("episode", {"campaign": 1, "ticket": 2}, {"ticket": 2}),
        ("campaign study", {"slug": "s", "campaigns": [1], "reviewers": ["A", "B"]}, {"campaigns": [1]}),
        ("review.draw", {"study": 1, "version": 2, "seed": 3}, {"seed": 3}),
        ("review.round", {"study": 1, "marks": [0, 4]}, {"marks": [0, 4]}),
        ("review.shortlist", {"study": 1}, {"study": 1}),
        ("review.audit", {"dataset": paid.pk}, {"dataset": "d"}),
        (
            "import",
            {"token": token, "name": "n", "mapping": {}, "terms": {"licence": "MIT"}},
            {"licence": "MIT"},
        ),
    ]
    for kind, stored, meant in stored_and_meant:
        read = params_of(Job(kind=kind, params=stored))
        assert meant.items() <= read.as_json().items(), kind
        assert params_of(Job(kind=kind, params=read.as_json())) == read


def test_jobs_that_an_earlier_release_left_queued_run(paid, run_jobs):
    asking = {"evaluator_ids": [Evaluator.objects.get().pk], "dataset_id": paid.pk, "version_ids": []}
    Job.objects.create(kind="evaluate", params=asking | {"cost_cap": None, "queued_at": "2026-01-01T00:00Z"})
    Job.objects.create(kind="export", params={"token": "0" * 32, "name": "d", "format": "jsonl"})
    Job.objects.create(kind="release", params={"dataset": "d", "edition": {"version": "1"}, "actor": "olga"})
    run_jobs()
    assert list(Job.objects.values_list("status", flat=True)) == ["done"] * 3
    assert (Response.objects.count(), paid.releases.get().version) == (4, "1")
