import io
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from pixelproof.apps.finetunes.models import Finetune, Loss, Transfer
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import queue_of
from pixelproof.errors import InputError
from pixelproof.lora.hyperparameters import Setup
from tests.support.finetuning import colours

FINETUNE = {"name": "mine", "dataset": "colours", "model": "base", "checkpoint_steps": 5}
TRANSFER = {"name": "study", "dataset": "colours", "models": ["base"], "hold_out_worlds": 2, "repeats": 2}


@pytest.fixture
def post(organiser, machine):
    colours()
    return lambda path, order=None: organiser.post(f"/api/v1/{path}/", order, content_type="application/json")


def test_a_finetune_is_a_job_on_the_training_queue_and_gives_its_adapter(post, organiser, run_jobs):
    made = post("finetunes", FINETUNE)
    url = f"/api/v1/finetunes/{made.json()['id']}/"
    assert (made.status_code, made.json()["status"], queue_of(Job.objects.get().kind)) == (
        202,
        "queued",
        "training",
    )
    assert organiser.get(f"{url}adapter/").status_code == 409
    run_jobs()
    assert organiser.get(url).json()["evaluator"] == "mine"
    assert organiser.get(f"{url}losses/").json()[4] == {"step": 5, "train": 0.2, "validation": 0.4}
    assert ZipFile(io.BytesIO(organiser.get(f"{url}adapter/").getvalue())).namelist() == [
        "adapter_config.json"
    ]
    assert organiser.get(f"{url}split/").getvalue().count(b",validation") == 2


def test_a_study_gives_its_report_as_json_csv_and_latex(post, organiser, run_jobs):
    url = f"/api/v1/transfers/{post('transfers', TRANSFER).json()['id']}/"
    run_jobs()
    job = Job.objects.get()
    assert (job.status, job.done, queue_of(job.kind)) == ("done", job.total, "training")
    assert "from 50.0 to 100.0 ± 0.0, a change of +50.0" in job.summary
    assert organiser.get(f"{url}report/").json()["rows"][0]["change"] == 50
    assert b"worlds,base,held-out tasks,accuracy,2,4,16,50.0,100.0" in organiser.get(f"{url}csv/").getvalue()
    assert r"100.0 \textpm{} 0.0" in organiser.get(f"{url}latex/").text


def test_an_order_sent_twice_is_one_job_and_other_settings_conflict(post):
    assert post("transfers", TRANSFER).json()["job"] == post("transfers", TRANSFER).json()["job"]
    assert post("transfers", TRANSFER | {"rank": 4}).status_code == 409


def test_a_failed_run_shows_its_cause_and_resumes_with_its_setup(post, machine, organiser, run_jobs):
    machine.stop_at, machine.stop_with = 7, InputError("No <memory>.")
    pk = post("finetunes", FINETUNE).json()["id"]
    run_jobs()
    assert "No &lt;memory&gt;." in organiser.get(Finetune.objects.get().get_absolute_url()).text
    assert post(f"finetunes/{pk}/resume").status_code == 202
    run_jobs()
    start, _, task = machine.runs[1]
    assert (Finetune.objects.get().status, start, task.setup) == (
        "done",
        5,
        Setup(checkpoint_steps=5, background=True),
    )


def test_a_study_that_no_worker_takes_says_which_is_needed(post, organiser):
    post("transfers", TRANSFER)
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=5))
    assert (
        "pixelproof worker --queue training" in organiser.get(Transfer.objects.get().get_absolute_url()).text
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learningrate": 1}, "no setting 'learningrate'"),
        ({"rank": 10**30}, "`rank` must be"),
        ({"processes": 3}, "cannot share"),
        ({"models": []}, "`models` is needed"),
        ({"benchmarks": ["nothing"]}, "no dataset named 'nothing'"),
    ],
)
def test_a_bad_order_stores_nothing(post, change, message):
    reply = post("transfers", TRANSFER | change)
    assert (reply.status_code, message in reply.text) == (400, True)
    assert not (Transfer.objects.exists() or Job.objects.exists())


def test_a_long_run_is_drawn_with_a_bounded_number_of_points(post, organiser):
    post("finetunes", FINETUNE)
    finetune = Finetune.objects.get()
    Loss.objects.bulk_create(Loss(finetune=finetune, step=step, train=step % 2) for step in range(1, 1201))
    page = organiser.get(finetune.get_absolute_url()).text
    points = page.partition('class="train" points="')[2].partition('"')[0].split()
    assert (len(points), len({point.split(",")[1] for point in points}), "mean of 4 steps" in page) == (
        300,
        1,
        True,
    )


def test_pages_take_no_more_queries_for_more_checkpoints(post, organiser, run_jobs):
    def queries(name, repeats):
        post("transfers", TRANSFER | {"name": name, "repeats": repeats})
        run_jobs()
        paths = [
            f"{root}{kind}{end}"
            for kind in ("finetune", "transfer")
            for root, end in (("/admin/finetunes/", "/"), ("/api/v1/", "s/"))
        ]
        with CaptureQueriesContext(connection) as captured:
            for path in (*paths, Transfer.objects.get(name=name).get_absolute_url()):
                assert organiser.get(path).status_code == 200
        return len(captured)

    assert queries("small", 1) == queries("large", 3)
