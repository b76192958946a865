import shlex

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.campaigns.models import Episode, Loop, Profile, Step
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.jobs.models import Job
from tests.support.campaigning import make_episode, make_loop, results, task_of
from tests.support.samples import catalogue
from tests.support.scripted import agent_table, campaign_table, campaign_toml

FORM = {
    **{"source": "form", "name": "scripted", "steering": "profile", "profile": "tracing", "kind": "command"},
    **{"agent_seconds": 600, "episode_seconds": 60, "max_episodes": 1},
    "command": shlex.join(agent_table("nothing")["command"]),
}


@pytest.fixture
def post(organiser):
    return lambda path, body={}: organiser.post(f"/api/v1/{path}/", body, content_type="application/json")


def test_the_api_starts_stops_resumes_and_shows_a_campaign(organiser, post, run_jobs):
    toml = campaign_toml("nothing", "crash", max_episodes=1)
    previewed = organiser.post("/api/v1/campaigns/preview/", toml, content_type="application/toml").json()
    started = organiser.post("/api/v1/campaigns/", toml, content_type="application/toml")
    assert (started.status_code, started.json()["job"]) == (202, Job.objects.get().pk)
    own = f"campaigns/{started.json()['id']}"
    assert post(f"{own}/stop", {"now": True}).json()["state"] == "stopped"
    assert post(f"{own}/resume", {"max_episodes": 2}).json()["state"] == "running"
    run_jobs()

    status = organiser.get(f"/api/v1/{own}/status/").json()
    assert (status["state"], status["results"]) == ("finished", {"empty": 2})
    assert organiser.get(f"/api/v1/{own}/").json()["experiment"] == "Profile-steered"
    first, second = organiser.get("/api/v1/episodes/", {"campaign": status["id"]}).json()["results"]
    assert (first["world"], second["ending"]) == (None, "crashed")
    assert ["TASK.md", previewed["task"]] in organiser.get(f"/api/v1/episodes/{first['id']}/").json()[
        "dossier"
    ]["given"]
    steps = organiser.get(f"/api/v1/episodes/{second['id']}/transcript/").json()["results"]
    assert "Something broke." in [step["text"] for step in steps]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ([], "must be a table"),
        (campaign_table("nothing", agent_seconds=-1), "agent_seconds must be a number"),
        (campaign_table("nothing", name="a\0b"), "control character"),
        (campaign_table("nothing", name="a\tb"), "printable"),
        (campaign_table("nothing", profile="/tmp/mine.toml"), "no profile called"),
    ],
)
@pytest.mark.parametrize("path", ["campaigns", "campaigns/preview"])
def test_the_api_names_what_is_wrong_with_the_settings(post, path, body, message):
    reply = post(path, body)
    assert reply.status_code == 400 and message in reply.json()["detail"] and not Loop.objects.exists()


def test_a_users_own_profile_steers_a_campaign_which_keeps_its_copy(organiser, post, run_jobs):
    profile = {"id": "knots", "instructions": "Ask about knots.", "questions": ["Is it a trefoil?"]}
    assert post("profiles", profile).status_code == 201
    assert {post("profiles", profile | {"id": taken}).status_code for taken in ("Knots", "tracing")} == {400}
    assert len(organiser.get("/api/v1/profiles/").json()) == 10
    organiser.post("/campaigns/new/", FORM | {"profile": "knots", "start": ""})
    run_jobs()
    Profile.objects.all().delete()

    settings = f"/campaigns/{Loop.objects.get().pk}/settings/"
    assert organiser.get(settings).context["form"]["command"].value() == FORM["command"]
    organiser.post(settings, FORM | {"profile": "knots", "max_episodes": 2, "start": ""})
    run_jobs()
    assert ["Is it a trefoil?" in task_of(episode) for episode in Episode.objects.all()] == [True, True]


def test_a_campaign_from_a_file_resumes_with_the_settings_that_its_form_shows(organiser):
    for name in "abc":
        Evaluator.objects.create(name=name, model=name)
    feedback = {"steering": "feedback", "evaluators": ["c", "a", "b"], "starting_worlds": [catalogue().slug]}
    loop = make_loop(**feedback, profile=None, cost_cap=0)
    make_episode(loop)
    form = organiser.get(f"/campaigns/{loop.pk}/settings/").context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    changes = {"evaluators": ["a", "b", "c"], "agent_seconds": 30_000}
    organiser.post(f"/campaigns/{loop.pk}/settings/", shown | changes | {"source": "form", "start": ""})
    assert (Loop.objects.get().settings, Loop.objects.get().state) == (loop.settings | changes, "running")
    assert "The evaluators' cost" in organiser.get(loop.campaign.get_absolute_url()).text


def test_an_uploaded_file_starts_as_it_was_previewed(organiser, run_jobs):
    file = SimpleUploadedFile("mine.toml", campaign_toml("nothing").encode("utf-16"))
    shown = organiser.post("/campaigns/new/", {"source": "file", "file": file, "preview": ""}).context
    assert not Loop.objects.exists() and not Job.objects.exists()
    organiser.post("/campaigns/new/", {"source": "preview", "settings": shown["settings"], "start": ""})
    run_jobs()
    assert (
        results() == ["empty"]
        and task_of(Episode.objects.get()).encode() == shown["preview"].files["TASK.md"]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "made"}, "already a campaign named made"),
        ({"command": "agent 'open"}, "No closing quotation"),
        ({"env": "KEY=secret"}, "names of variables, not values"),
        ({"source": "file"}, "Choose a file"),
        ({"source": "preview", "settings": "{"}, "Preview again"),
    ],
)
def test_the_form_says_what_is_wrong_and_starts_nothing(organiser, change, message):
    make_loop()
    assert message in organiser.post("/campaigns/new/", FORM | {"start": ""} | change).text
    assert not Job.objects.exists()


def test_a_long_transcript_comes_in_parts_and_stays_text(organiser):
    episode = make_episode(make_loop(), "failed", reason="<i>why</i>")
    Step.objects.bulk_create(
        Step(episode=episode, seconds=0, kind="output", text=f"<i>{n}</i>") for n in range(301)
    )
    page = organiser.get(episode.get_absolute_url())
    rest = organiser.get(
        f"/episodes/{episode.pk}/transcript/", {"after": page.context["after"], "stage": "done"}
    )
    assert [step.text for step in rest.context["steps"]] == ["<i>300</i>"] and "hx-get" not in rest.text
    assert "<i>" not in page.text + rest.text + organiser.get(episode.loop.campaign.get_absolute_url()).text


def test_staff_who_may_view_the_catalogue_can_neither_read_episodes_nor_steer(client, django_user_model):
    episode = make_episode(make_loop(stop_reason="requested"), "failed", reason="A reviewer wrote this.")
    staff = django_user_model.objects.create(username="staff", is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(staff)
    assert "A reviewer wrote this." not in client.get(episode.loop.campaign.get_absolute_url()).text
    assert client.get(episode.get_absolute_url()).status_code == 403
    assert client.post(f"/campaigns/{episode.loop_id}/control/", {"resume": ""}).status_code == 403


def test_a_form_that_changed_after_its_preview_is_previewed_again(organiser):
    previewed = organiser.post("/campaigns/new/", FORM | {"preview": ""}).context["settings"]
    again = organiser.post("/campaigns/new/", FORM | {"start": previewed, "max_episodes": 2})
    assert "has changed since the preview" in again.text and not Loop.objects.exists()
    organiser.post("/campaigns/new/", FORM | {"start": again.context["settings"], "max_episodes": 2})
    assert Loop.objects.get().settings["max_episodes"] == 2
