import pytest
from django.contrib.auth.models import Permission
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from pixelproof.apps.evaluations.models import DatasetReport, Evaluator, Response
from pixelproof.apps.jobs.models import Job
from tests.support.factories import make_dataset
from tests.support.model_server import error
from tests.support.replies import answer

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat has a connection of its own
ORDER = {"evaluators": ["big"], "dataset": "sample"}


def post(client, path, **data):
    return client.post(f"/api/v1/{path}/", data, content_type="application/json")


def test_the_api_counts_queues_and_reports(organiser, evaluator, run_jobs):
    make_dataset(size=6)
    assert post(organiser, "evaluations/dry-run", **ORDER, five=True).json()[0]["calls"] == 5
    assert post(organiser, "evaluations", **ORDER).status_code == 202
    run_jobs()
    job = Job.objects.get()
    assert (job.status, job.done, job.total, job.result["evaluations"][0]["correct"]) == ("done", 6, 6, 6)
    (row,) = organiser.get("/api/v1/evaluations/report/?dataset=sample&by=world").json()["rows"]
    assert (row["group"], row["accuracy"]["value"]) == ("shapes", 1)
    listed = organiser.get("/api/v1/responses/?dataset=sample&evaluator=big&status=scored").json()
    assert (listed["count"], listed["results"][0]["reply"]) == (6, "yes")
    assert organiser.get("/api/v1/responses/?status=failed").json()["count"] == 0
    post(organiser, "evaluations/rescore", dataset="sample")
    run_jobs()
    assert Job.objects.latest("pk").result == {"responses": 6, "changed": 0}


def test_a_job_that_is_run_again_keeps_to_its_first_cap(organiser, evaluator, model_server, run_jobs):
    make_dataset(size=6)
    post(organiser, "evaluations", **ORDER, cost_cap=0.2)
    run_jobs()
    Job.objects.update(status=Job.Status.QUEUED)
    run_jobs()
    assert (len(model_server.seen), Job.objects.get().attempt) == (2, 2)


def test_a_wrong_model_fails_the_job_with_its_cause(organiser, evaluator, model_server, run_jobs):
    make_dataset()
    model_server.in_turn(error(404, "The model `big-1` does not exist"))
    post(organiser, "evaluations", **ORDER)
    run_jobs()
    job = Job.objects.get()
    assert (job.status, "has no such model" in job.summary) == ("failed", True)


@pytest.mark.parametrize(
    "change", [{"dataset": "other"}, {"evaluators": []}, {"cost_cap": -1}, {"worlds": ["x"]}]
)
def test_a_bad_order_queues_nothing(organiser, evaluator, change):
    make_dataset(size=1)
    assert post(organiser, "evaluations", **ORDER | change).status_code == 400
    assert not Job.objects.exists()


def test_an_evaluators_replies_fix_its_settings_but_not_its_prices(organiser):
    assert post(organiser, "evaluators", name="m", model="m", api_key_env="sk-abc").status_code == 400
    pk = post(organiser, "evaluators", name="m", model="m").json()["id"]

    def patch(**data):
        return organiser.patch(f"/api/v1/evaluators/{pk}/", data, content_type="application/json").status_code

    assert patch(model="m2") == 200
    answer("m", make_dataset(size=1).instances.all(), ["yes"])
    assert (patch(model="m3"), patch(input_price=1, output_price=2)) == (409, 200)
    page = organiser.get(f"/admin/evaluations/evaluator/{pk}/change/").text
    assert ('name="model"' in page, 'name="input_price"' in page) == (False, True)
    assert Evaluator.objects.values_list("model", "output_price").get() == ("m2", 2)


@pytest.mark.parametrize("path", ["/api/v1/evaluations/import/", "/evaluations/import/"])
def test_an_uploaded_file_is_imported_by_a_job_and_then_removed(organiser, run_jobs, path):
    dataset = make_dataset(size=1, key="a")
    file = SimpleUploadedFile("my run.csv", b"id,answer\na,yes\n")
    organiser.post(
        path, {"dataset": "sample" if "api" in path else dataset.pk, "name": "m", "epoch": 1, "file": file}
    )
    run_jobs()
    assert Response.objects.get().correct
    assert not default_storage.exists(Job.objects.get().params["file"])


def test_the_report_page_offers_its_tables_and_charts(organiser):
    dataset = make_dataset(size=1)
    url = DatasetReport.url_of(dataset.pk)
    assert "No model has answered" in organiser.get(url).text
    answer("<i>m</i>", dataset.instances.all(), ["<script>"])
    for page in (url, f"{url}?by=world", dataset.instances.get().get_absolute_url()):
        text = organiser.get(page).text
        assert ("&lt;i&gt;m" in text, "<i>m" in text, "<script>" in text) == (True, False, False)
    for table in ("accuracy", "hard-worlds", "responses"):
        assert b"shapes" in b"".join(organiser.get(url, {"csv": table}).streaming_content)
    assert "without refused" in organiser.get(url, {"svg": "", "rule": "accuracy_unparseable_wrong"}).text
    assert [organiser.get(url, {name: "x"}).status_code for name in ("by", "rule", "csv", "svg")] == [404] * 4


def test_staff_who_are_not_organisers_can_neither_aim_a_key_nor_spend(django_user_model, evaluator):
    user = django_user_model.objects.create(username="staff", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__app_label="evaluations"))
    client = Client()
    client.force_login(user)
    paths = [
        "/admin/evaluations/evaluator/add/",
        f"/admin/evaluations/evaluator/{evaluator.pk}/change/",
        DatasetReport.url_of(make_dataset(size=1).pk),
        "/evaluations/new/",
        "/evaluations/import/",
        "/api/v1/evaluations/",
    ]
    assert [client.post(path).status_code for path in paths] == [403] * 6


def test_the_form_queues_a_judge_that_keeps_to_its_cap_when_run_again(
    organiser, evaluator, model_server, run_jobs
):
    dataset = make_dataset(size=3)
    answer("m", dataset.instances.all(), ["Quite so"] * 3)
    form = {"dataset": dataset.pk, "judge": evaluator.pk, "cost_cap": 0.2}
    assert "no judge" in organiser.post("/evaluations/rescore/", form | {"scoring": "strict"}).text
    organiser.post("/evaluations/rescore/", form)
    run_jobs()
    assert Job.objects.get().result["judged"] == 2
    Job.objects.update(status=Job.Status.QUEUED)
    run_jobs()
    assert len(model_server.seen) == 2
    assert "Read by big" in organiser.get(dataset.instances.earliest("pk").get_absolute_url()).text
