import pytest

from pixelproof.apps.catalog.models import Dataset, Standing
from pixelproof.apps.jobs.models import Job
from review.models import Study
from tests.support.campaigning import make_episode, make_loop


@pytest.fixture
def campaigns():
    steered, spatial = make_loop("one"), make_loop("two", steering="spatial")
    make_episode(steered, replay=True)
    make_episode(steered, replay=False)
    Standing.objects.create(version=make_episode(steered).version, task="t", ruling="rejected")
    make_episode(spatial)
    return [steered.pk, spatial.pk]


def test_sound_worlds_go_into_a_study_that_is_grouped_by_experiment(command, campaigns):
    words = ["--campaign", "one", "--campaign", "two", "--reviewers", "A, B", "--sample", 6]
    made = command("campaign", "study", "pilot", *words).json
    assert (made["items"], [each["name"] for each in made["reviewers"]]) == (6, ["A", "B"])
    items = Study.objects.get().items.values_list("group", "instance__task")
    assert sorted(items) == [
        *[("Profile-steered", f"world-{campaigns[0]}-1")] * 3,
        *[("Spatially-steered", f"world-{campaigns[1]}-1")] * 3,
    ]


def test_the_admins_job_opens_one_study_however_often_it_runs(organiser, run_jobs, campaigns):
    form = {"slug": "pilot", "campaigns": campaigns, "reviewers": "A,B", "per_world": 2, "seed": 0}
    assert organiser.post("/campaigns/study/", form).url == Job.objects.get().get_absolute_url()
    for _ in range(2):
        Job.objects.update(status="queued")
        run_jobs()
        assert Job.objects.values_list("status", "result").get() == ("done", {"study": "pilot", "items": 4})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"slug": "no spaces"}, "letters, digits"),
        ({"reviewers": ["A", "a"]}, "cannot both be named"),
        ({"sample": 11}, "from 1 to 10"),
        ({"campaigns": [2**70]}, "There is no campaign"),
    ],
)
def test_a_mistake_is_named_before_any_scene_is_drawn(organiser, campaigns, change, message):
    order = {"slug": "pilot", "campaigns": campaigns, "reviewers": ["A", "B"]} | change
    reply = organiser.post("/api/v1/campaigns/study/", order, content_type="application/json")
    assert reply.status_code == 400 and message in reply.text
    assert not Job.objects.exists() and not Dataset.objects.exists()
