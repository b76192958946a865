"""Episodes as jobs, and what a stop or a crash at each stage leaves behind."""

from contextlib import suppress

import pytest

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services import episodes, running
from pixelproof.apps.campaigns.services.profiles import spec_of
from pixelproof.apps.catalog.services import admission
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.registry import JobStopped
from tests.support.campaigning import results
from tests.support.scripted import campaign_table, living

pytestmark = pytest.mark.usefixtures("few_scenes")


class Crash(BaseException):
    pass


def spec(*behaviours, **keys):
    return spec_of(campaign_table(*behaviours, **{"salt": "stops"} | keys))


def once_the_agent_says(monkeypatch, words, act):
    keep = episodes._Recorder.keep

    def watch(recorder, activity):
        keep(recorder, activity)
        if any(words in entry.text for entry in activity.transcript):
            act(Loop.objects.get(pk=recorder.episode.loop_id))

    monkeypatch.setattr(episodes._Recorder, "keep", watch)


def ask(request):
    """As another process would: this one's connection holds the lock already."""
    return lambda loop: Loop.objects.filter(pk=loop.pk).update(stop_request=request)


def test_each_episode_is_a_job_and_campaigns_take_turns(run_jobs):
    for name in ("a", "b"):
        running.start(spec=spec("nothing", "nothing", name=name))
    run_jobs()
    assert list(Job.objects.order_by("pk").values_list("label", "status")) == [
        (f"Episode {number} of {name}", "done") for number in (1, 2) for name in "ab"
    ]
    assert [loop.state for loop in Loop.objects.all()] == ["finished", "finished"]


def test_a_job_that_is_run_again_plays_no_second_episode(run_jobs):
    first = running.start(spec=spec("nothing", "nothing")).job
    assert running.run_job(**first.params, progress=lambda *_: None).number == 1
    run_jobs()
    first.refresh_from_db()
    assert (first.summary, results()) == ("No episode was run.", ["empty", "empty"])


def test_stop_after_this_episode_lets_it_finish(run_jobs, monkeypatch):
    loop = running.start(spec=spec("succeed", "nothing"))
    once_the_agent_says(monkeypatch, "succeed", ask("after"))
    run_jobs()
    loop.refresh_from_db()
    assert (loop.stop_reason, results()) == ("requested", ["accepted"])
    assert loop.episodes.get().version.replays.count() == 1
    running.resume(loop=loop)
    run_jobs()
    assert results() == ["accepted", "empty"]


@pytest.mark.parametrize(
    ("behaviour", "stopped", "resumed"),
    [("hang", ["interrupted"], ["interrupted", "empty"]), ("write_then_hang", [""], ["accepted"])],
)
def test_stop_now_ends_the_agent_and_keeps_its_time_and_its_world(
    run_jobs, monkeypatch, behaviour, stopped, resumed
):
    loop = running.start(spec=spec(behaviour, "nothing", max_episodes=1))
    once_the_agent_says(monkeypatch, "hanging", ask("now"))
    run_jobs()
    loop.refresh_from_db()
    assert (loop.state, results(), living("stops")) == ("stopped", stopped, [])
    assert loop.episodes.get().agent_seconds > 0
    running.resume(loop=loop)
    run_jobs()
    assert results() == resumed


@pytest.mark.parametrize(("cancelled", "state"), [(True, "stopped"), (False, "running")])
def test_a_cancelled_job_stops_the_campaign_and_one_that_was_taken_over_does_not(cancelled, state):
    loop = running.start(spec=spec("nothing"))

    def lose_the_lease(done, total):
        if cancelled:
            queue.cancel(job=loop.job)
        raise JobStopped

    with suppress(JobStopped):
        running.run_job(**loop.job.params, progress=lose_the_lease)
    assert Loop.objects.get().state == state


def test_a_campaign_that_waits_for_a_worker_stops_at_once(command, run_jobs):
    job = running.start(spec=spec("nothing")).job
    stopped = command("campaign", "stop", "scripted").json
    assert (stopped["state"], stopped["stop_reason"], stopped["episodes"]) == ("stopped", "requested", 0)
    run_jobs()
    assert (Job.objects.get(pk=job.pk).status, results()) == ("cancelled", [])
    assert "There are: scripted" in command("campaign", "stop", "scriptd").err


def test_the_foreground_takes_over_from_a_job_that_has_not_begun(run_jobs):
    running.start(spec=spec("nothing", "nothing"))
    running.run_here(spec=spec("nothing"))
    run_jobs()
    assert results() == ["empty"]


@pytest.mark.parametrize(
    ("module", "step"),
    [(admission, "record_verification"), (admission, "fill_gallery"), (episodes, "measure_version")],
)
def test_a_crash_after_the_agent_neither_loses_its_world_nor_counts_it_twice(module, step):
    def crash(**_):
        raise Crash

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Crash):
        patch.setattr(module, step, crash)
        running.run_here(spec=spec("succeed"))
    assert Loop.objects.get().state == "interrupted"

    loop = running.run_here(spec=spec("succeed"))

    version = Episode.objects.get(stage="done", result="accepted").version
    assert (loop.stop_reason, loop.episodes.count(), loop.campaign.worlds.count()) == ("max_episodes", 1, 1)
    assert (version.replays.count(), version.examples.count(), bool(version.pattern)) == (1, 6, True)
