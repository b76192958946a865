from pixelproof.apps.catalog.models import CheckRun, Dataset, Pattern, Replay
from pixelproof.apps.catalog.services.worlds import open_campaign
from pixelproof.apps.jobs.models import Job
from tests.support.factories import make_dataset
from tests.support.samples import ALWAYS_LEFT, RAISES, catalogue

FORM = {"name": "d", "per_world": 2, "purpose": "review", "seed": 0}


def test_a_campaigns_replay_is_a_job_for_each_world_on_200_scenes(press, run_jobs, organiser):
    campaign = catalogue("bad", oracle=ALWAYS_LEFT).campaign
    catalogue("good")
    catalogue("elsewhere", campaign="Other")
    reply = press(campaign, "replay")
    assert not Replay.objects.exists()
    run_jobs()
    group = Job.objects.get(kind=Job.GROUP)
    assert (reply.url, group.status) == (group.get_absolute_url(), "failed")
    bad, good = Replay.objects.order_by("pk")
    assert [(each.passed, each.scenes, each.agreed) for each in (bad, good)] == [
        (False, 200, 100),
        (True, 200, 200),
    ]
    assert bad.seed != good.seed and good.isolation.startswith("landlock")

    page = organiser.get(group.children.earliest("pk").link).text
    failure = bad.failures.first()
    assert (
        "<dt>Forward program</dt><dd>right</dd>" in page and "<dt>Inverse program</dt><dd>left</dd>" in page
    )
    assert str(failure.seed) in page and f"/images/{failure.image_id}/" in page


def test_a_cancelled_replay_leaves_no_history(press, run_jobs, organiser):
    catalogue("other")
    organiser.post(press(catalogue().campaign, "replay").url)
    run_jobs()
    assert set(Job.objects.values_list("status", flat=True)) == {"cancelled"}
    assert not Replay.objects.exists()


def test_a_failed_check_shows_the_traceback_in_the_authors_file(press, run_jobs, organiser):
    press(catalogue(oracle=RAISES), "verify")
    run_jobs()
    job = Job.objects.get()
    assert (job.status, CheckRun.objects.get().passed) == ("failed", False)
    page = organiser.get(job.link).text
    assert "ZeroDivisionError" in page and "oracle.py&quot;, line" in page


def test_a_job_runs_the_version_that_was_chosen(press, run_jobs):
    world = catalogue()
    press(world, "measure")
    catalogue(oracle=RAISES)
    run_jobs()
    assert Pattern.objects.get().version == world.current


def test_generating_asks_first_and_keeps_a_filtered_selection(organiser, run_jobs):
    worlds = [catalogue("a"), catalogue("b"), catalogue("c", campaign="Other")]
    url = f"/admin/catalog/world/?campaign__id__exact={worlds[0].campaign_id}"
    chosen = {"action": "generate", "_selected_action": worlds[0].pk, "select_across": 1}
    page = organiser.post(url, chosen | {"index": 0}).text
    assert "From 2 worlds: a, b." in page and 'name="select_across" value="1"' in page
    organiser.post(url, chosen | FORM)
    run_jobs()
    assert sorted(Dataset.objects.get().instances.values_list("task", flat=True)) == ["a", "a", "b", "b"]


def test_a_refused_request_says_why_and_queues_nothing(press, organiser):
    world = catalogue()
    make_dataset("d", size=1)
    assert "d is an imported dataset" in press(world, "generate", **FORM).text
    press(world, "rerender")
    press(open_campaign(name="Empty"), "replay")
    page = organiser.get("/admin/catalog/world/").text
    assert "no stored instances" in page and "No worlds were chosen" in page
    assert not Job.objects.exists()


def test_re_rendering_a_campaign_passes_over_worlds_without_instances(press, run_jobs):
    catalogue("unused")
    world = catalogue()
    press(world, "generate", **FORM)
    run_jobs()
    press(world.campaign, "rerender")
    run_jobs()
    assert Replay.objects.values_list("version", "mode", "passed").get() == (world.current_id, "stored", True)
