import re
from datetime import timedelta

import pytest
from django.utils import timezone

from pixelproof.apps.catalog.models import Campaign, Replay, World, WorldVersion
from pixelproof.apps.jobs.models import Job
from review.models import LogEntry
from review.services.studies import set_status
from tests.support.factories import make_dataset
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance

pytestmark = pytest.mark.django_db


def dashboard(client):
    return client.get("/admin/").context["dashboard"]


def first_step(client):
    action = dashboard(client).advice[0].action
    assert client.get(action.url).status_code == 200
    return action.label


def figures(client, stage):
    (found,) = [each for each in dashboard(client).stages if each.key == stage]
    return [figure.number for figure in found.figures]


def test_the_first_advice_leads_from_an_empty_installation_to_a_release(organiser):
    World.objects.create(slug="maze", campaign=Campaign.objects.create(name="Built-in library"))
    empty = organiser.get("/admin/").text
    assert all(way in empty for way in ("Check a dataset", "Generate a dataset", "Run a campaign"))
    assert (dashboard(organiser).advice, dashboard(organiser).reached) == ([], [])
    dataset = make_dataset(size=1)
    assert [(card.title, len(card.pictures)) for card in dashboard(organiser).cards] == [("sample", 1)]
    assert [stage.key for stage in dashboard(organiser).reached] == ["instances"]
    assert "replay here" not in organiser.get("/admin/").text
    assert first_step(organiser) == "Start a study"
    study = open_study(dataset=dataset)
    assert first_step(organiser) == "Get the links"
    for reviewer in cast(study):
        reviewer.review(flags=["image"])
    assert first_step(organiser) == "Open the study"
    set_status(study=study, status="closed", actor="olga")
    assert first_step(organiser) == "Adjudicate"
    rule_instance(study=study, instance=dataset.instances.get(), ruling="valid", actor="olga")
    assert first_step(organiser) == "Make a release"


def test_every_link_opens(organiser):
    reviewed_study({"a": FLAGGED}).reviewers.update(done_count=1)
    content = organiser.get("/admin/").text.partition('id="content"')[2]
    links = set(re.findall(r'<a [^>]*href="(/[^"]+)"', content))
    assert len(links) > 20
    assert {link for link in links if organiser.get(link).status_code != 200} == set()


def test_cases_are_counted_only_where_that_is_no_look_at_an_open_study(organiser):
    study = reviewed_study({"a": FLAGGED, "b": AGAINST, "c": FINE})
    assert figures(organiser, "verdicts")[0] == 0 and not LogEntry.objects.filter(action="looked at results")
    set_status(study=study, status="closed", actor="olga")
    assert figures(organiser, "verdicts")[0] == 2


def test_a_world_counts_by_the_latest_fresh_replay_of_its_current_version(organiser):
    campaign = Campaign.objects.create(name="c")
    run = {"scenes": 1, "agreed": 1, "quarantined": 0, "failed": 0, "libraries": {}}
    for slug, mode, results in (
        ("mended", "fresh", [0, 1]),
        ("broken", "fresh", [1, 0]),
        ("new", "stored", [1]),
    ):
        world = World.objects.create(slug=slug, campaign=campaign)
        old, world.current = (
            WorldVersion.objects.create(world=world, digest=each, files={}) for each in "ab"
        )
        world.save()
        for version, passed in [*((world.current, each) for each in results), (old, 0)]:
            Replay.objects.create(version=version, mode=mode, passed=passed, **run)
    assert figures(organiser, "worlds") == [3, 1, 1]


def test_running_jobs_show_their_progress_and_a_job_without_a_worker_comes_first(organiser):
    make_dataset()
    Job.objects.create(kind="replay", label="<b>Old", created_at=timezone.now() - timedelta(hours=1))
    assert "pixelproof worker" in dashboard(organiser).advice[0].text
    Job.objects.create(kind="replay", label="Busy", status="running", done=3, total=8)
    assert [(each.label, each.done) for each in dashboard(organiser).activities] == [
        ("Busy", 3),
        ("<b>Old", 0),
    ]
    assert first_step(organiser) == "Start a study" and "<b>Old" not in organiser.get("/admin/").text


def test_the_lists_stand_in_the_order_of_the_road(organiser):
    groups = {each["name"]: each["models"] for each in organiser.get("/admin/").context["app_list"]}
    assert (
        list(groups)[:3] == ["Datasets", "Model answers", "Blind review"]
        and list(groups)[-1] == "Housekeeping"
    )
    assert [model["name"] for model in groups["Blind review"]] == ["Studies", "Log"]
    assert organiser.get("/admin/catalog/").status_code == 200
