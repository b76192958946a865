"""The loop, through the command, with scripted agents."""

import pytest

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services.status import Status
from pixelproof.apps.catalog.models import Campaign
from pixelproof.engine.sandbox.backends import NO_ISOLATION
from tests.support.campaigning import make_episode, make_loop, results, task_of
from tests.support.scripted import living


def test_agents_that_succeed_repair_cheat_and_repeat_get_what_they_earn(command, campaign_file):
    file = campaign_file("succeed", "cheat", "repair", "duplicate", "invalid")
    previewed = command("campaign", "preview", file).json
    assert not Campaign.objects.filter(name="scripted").exists()

    ran = command("campaign", "run", file)

    summary = {"campaign": "scripted", "episodes": 5, "accepted": 2, "stop_reason": "max_episodes"}
    assert ran.code == 0 and ran.json.items() >= summary.items()
    assert results() == ["accepted", "failed", "accepted", "duplicate", "invalid"]
    first, cheat, repair, duplicate, _ = Episode.objects.order_by("number")
    assert [[each["path"], each["text"]] for each in previewed["files"]] == first.dossier.given
    assert (first.input_tokens, first.output_tokens, first.cost) == (1000, 200, 0.01)
    assert "Episode 1: succeed" in first.steps.values_list("text", flat=True)
    assert (first.inverse_failed, repair.inverse_failed) == (False, True)
    assert cheat.failed_checks.split()[0] == "agreement" and cheat.dossier.failure_image
    assert first.version.world.slug in duplicate.reason
    assert "In picture salt 1" in task_of(cheat) and "The last failure" not in task_of(cheat)
    assert cheat.dossier.report.splitlines()[0] in task_of(repair)
    for version in (first.version, repair.version):
        assert [(replay.passed, replay.scenes) for replay in version.replays.all()] == [(True, 200)]
        assert version.pattern.extent and version.world.profile == "tracing"
    assert first.version.check_runs.get().seed != repair.version.check_runs.get().seed
    assert Campaign.objects.get(name="scripted").experiment == "Profile-steered"

    assert command("campaign", "run", file).json == ran.json


def test_a_hung_agent_is_ended_and_its_world_is_still_verified(command, campaign_file, few_scenes):
    file = campaign_file(
        "write_then_hang", "hang", salt="hung", episode_seconds=1.5, agent_seconds=3, max_episodes=None
    )
    ran = command("campaign", "run", file).json
    assert (ran["stop_reason"], results()) == ("budget", ["accepted", "empty"])
    assert set(Episode.objects.values_list("ending", flat=True)) == {"timed_out"}
    assert ran["agent_seconds"] > 2.6
    assert living("hung") == []


def test_three_fruitless_episodes_stop_it_and_running_again_tries_afresh(command, campaign_file, few_scenes):
    file = campaign_file("nothing", "crash", "nothing", "succeed")
    assert command("campaign", "run", file).json["stop_reason"] == "empty_submissions"
    assert command("campaign", "run", file).json["stop_reason"] == "max_episodes"
    assert results() == ["empty", "empty", "empty", "accepted"]


def test_a_providers_failure_is_named_and_is_no_failed_world(command, campaign_file):
    ran = command("campaign", "run", campaign_file("login", "quota", "quota", "succeed")).json
    assert (ran["stop_reason"], results()) == ("quota_exhausted", ["login_refused", *["quota_exhausted"] * 2])
    assert "exceeded your quota" in ran["explanation"]
    total = command("campaign", "report").json["total"]
    assert (total["provider_failures"], total["failed_checks"], total["no_world"]) == (3, 0, 0)
    assert "The last failure" not in task_of(Episode.objects.get(number=3))


def test_a_missing_program_is_named_and_can_be_mended(command, campaign_file, tmp_path):
    file = tmp_path / "typo.toml"
    file.write_text('name = "scripted"\nprofile = "tracing"\n[agent]\ncommand = ["no-such-agent"]')
    ran = command("campaign", "run", file).json
    assert ran["stop_reason"] == "missing_program" and "no-such-agent" in ran["explanation"]
    command("campaign", "run", campaign_file("nothing", max_episodes=4))
    assert results() == [*["missing_program"] * 3, "empty"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"profile": "search"}, "another profile (it was 'tracing')"),
        ({"steering": "spatial"}, "another steering"),
        ({"name": "Built-in library"}, "only the worlds that come with"),
        ({"name": "new", "profile": "tracng"}, "Did you mean tracing?"),
        ({"name": "new", "steering": "feedback"}, "needs 3 evaluators"),
    ],
)
def test_settings_that_cannot_be_run_are_refused_and_change_nothing(command, campaign_file, keys, message):
    loop = make_loop("scripted")
    make_episode(loop)
    refused = command("campaign", "run", campaign_file("nothing", **keys))
    assert refused.code == 2 and message in refused.err
    assert [each.settings for each in Loop.objects.all()] == [loop.settings]


def test_without_a_sandbox_nothing_starts_unless_it_is_trusted(command, campaign_file, monkeypatch):
    monkeypatch.setattr("pixelproof.agents.episode.isolation", lambda: NO_ISOLATION)
    file = campaign_file("nothing")
    refused = command("campaign", "run", file)
    assert refused.code == 2 and "--trust" in refused.err and not Loop.objects.exists()
    assert command("campaign", "run", file, "--trust").json["episodes"] == 1


def test_spatial_steering_asks_for_what_the_archive_lacks(command, campaign_file, organiser):
    loop = make_loop("scripted", steering="spatial")
    for _ in range(4):
        make_episode(loop, pattern="focal compact", requested_extent="focal", requested_shape="compact")
    make_episode(loop, pattern="focal multipart", requested_extent="focal", requested_shape="pathlike")

    command("campaign", "run", campaign_file(*["quota"] * 6, "nothing", steering="spatial", max_episodes=8))

    requests = [str(each.requested) for each in loop.episodes.filter(number__gt=5).order_by("number")]
    # A provider's failure is no attempt, so its request is made again.
    assert requests == ["regional, compact", "regional, compact", "regional, pathlike"]
    assert "regional" in task_of(loop.episodes.get(number=6))
    cells = Status(loop).cells
    assert [(cell.requests, cell.matches, len(cell.archive)) for cell in cells[:3]] == [
        (4, 4, 3),
        (1, 0, 0),
        (0, 0, 1),
    ]
    assert b"The steering archive" in organiser.get(loop.campaign.get_absolute_url()).content
