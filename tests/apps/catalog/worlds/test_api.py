import pytest
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from pixelproof.apps.jobs.models import Job
from tests.support.factories import make_dataset
from tests.support.samples import ALWAYS_LEFT, catalogue


@pytest.fixture
def api(admin_user):
    return APIClient(headers={"Authorization": f"Token {Token.objects.create(user=admin_user).key}"})


@pytest.fixture
def finish(api, run_jobs):
    """Posts a request, runs its job, and returns the job as the API then shows it."""

    def post(route, **body):
        reply = api.post(f"/api/v1/{route}/", body, format="json")
        assert reply.status_code == 202, reply.text
        run_jobs()
        return api.get(f"/api/v1/jobs/{reply.json()['id']}/").json()

    return post


def test_a_replay_is_a_job_whose_result_holds_the_failures(api, finish):
    catalogue("a.b", oracle=ALWAYS_LEFT)
    job = finish("replays", worlds=["a.b"], scenes=4, seed=9)
    replay = api.get(f"/api/v1/replays/{job['result']['replay']}/").json()
    assert (job["status"], replay["world"], replay["seed"], replay["agreed"]) == ("failed", "a.b", 9, 2)
    failure = replay["failures"][0]
    assert (failure["check"], failure["forward"], failure["inverse"]) == ("agreement", "right", "left")
    assert api.get(failure["image_url"], headers={"Accept": "image/png"}).content.startswith(b"\x89PNG")
    assert api.get("/api/v1/worlds/a.b/").json()["replay_passed"] is False
    counts = [
        api.get(f"/api/v1/replays/?{query}").json()["count"] for query in ("", "passed=true", "world=x")
    ]
    assert counts == [1, 0, 0]


def test_checks_and_patterns_are_jobs_too(api, finish):
    campaign = catalogue().campaign_id
    run = api.get(f"/api/v1/checks/{finish('checks', campaign=campaign)['result']['check']}/").json()
    assert (run["passed"], len(run["checks"])) == (True, 11)
    pattern = api.get(
        f"/api/v1/patterns/{finish('patterns', campaign=campaign)['result']['pattern']}/"
    ).json()
    assert [len(mask["cells"]) for mask in pattern["masks"]] == [8] * 6
    assert api.get(f"/api/v1/campaigns/{campaign}/").json()["coverage"]["focal"][pattern["shape"]] == 1
    assert "def render" in api.get("/api/v1/worlds/tiny/").json()["versions"][0]["files"]["renderer.py"]


def test_a_dataset_is_generated_listed_re_rendered_and_masked(api, finish):
    catalogue()
    imported = make_dataset(size=1).instances.get()
    dataset = finish("datasets", name="d", worlds=["tiny"], per_world=3)["result"]["dataset"]
    assert api.get(f"/api/v1/datasets/{dataset}/").json()["instances"] == 3
    instances = api.get(f"/api/v1/instances/?dataset={dataset}").json()["results"]
    assert [each["task"] for each in instances] == ["tiny"] * 3
    assert api.get(f"/api/v1/instances/{imported.pk}/").json()["digest"] is None
    assert finish("replays/stored", worlds=["tiny"])["status"] == "done"
    route = f"instances/{instances[0]['id']}/mask"
    assert api.get(f"/api/v1/{route}/").status_code == 404
    assert finish(route)["result"]["cells"] == api.get(f"/api/v1/{route}/").json()["cells"]


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("replays", {}, "Name some worlds"),
        ("replays", [], "Expected a dictionary"),
        ("replays", {"worlds": ["tiny", "nowhere"]}, "nowhere"),
        ("replays", {"worlds": ["tiny"], "scenes": 0}, "scenes"),
        ("checks", {"campaign": 10**6}, "no campaign"),
        ("checks", {"worlds": ["tiny"], "seed": -1}, "seed"),
        ("patterns", {"worlds": ["\0"]}, "Null"),
        ("datasets", {"worlds": ["tiny"], "name": "d", "per_world": 0}, "`per_world` must be"),
        ("datasets", {"worlds": ["tiny"], "name": "d" * 201, "per_world": 1}, "name"),
    ],
)
def test_a_bad_request_is_named_and_queues_nothing(api, route, body, cause):
    catalogue()
    reply = api.post(f"/api/v1/{route}/", body, format="json")
    assert (reply.status_code, Job.objects.count()) == (400, 0)
    assert cause in reply.text


@pytest.mark.parametrize(
    "query", ["instances/?dataset=x", "worlds/?profile=%00", f"checks/?campaign={10**30}"]
)
def test_a_bad_filter_is_refused(api, query):
    assert api.get(f"/api/v1/{query}").status_code == 400


def test_only_organisers_may_use_it(client, django_user_model):
    image = make_dataset(size=1).instances.get().image_id
    client.force_login(django_user_model.objects.create(username="staff", is_staff=True))
    routes = [
        "campaigns",
        "worlds",
        "checks",
        "replays",
        "patterns",
        "datasets",
        "instances",
        f"images/{image}",
    ]
    assert {client.get(f"/api/v1/{route}/").status_code for route in routes} == {403}
