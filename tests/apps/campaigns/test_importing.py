from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.catalog.models import World
from tests.support.campaigning import make_loop, results
from tests.support.samples import ALWAYS_LEFT
from tests.support.upstream import campaign_folder, write_json


def test_an_upstream_campaigns_worlds_are_verified_again(command, organiser, few_scenes, tmp_path):
    episodes = [
        ("budget-incomplete", True, {}),
        ("complete", True, {"oracle": ALWAYS_LEFT}),
        ("complete", True, {}),
        ("complete", True, None),
        ("scientific-fail", False, {}),
        ("infra-fail", False, None),
    ]
    folder = campaign_folder(tmp_path / "run", episodes)

    imported = command("campaign", "import", folder).json

    summary = {"campaign": "upstream-1", "episodes": 6, "accepted": 1, "stop_reason": "imported"}
    assert imported.items() >= summary.items() and imported["agent_seconds"] == 3600
    assert results("upstream-1") == ["accepted", "failed", "duplicate", "invalid", "failed", "provider_error"]
    assert [each["episode"] for each in imported["refused_here"]] == [2, 3, 4]
    world = World.objects.get(campaign__name="upstream-1")
    assert (world.slug, world.profile, world.campaign.agent) == (
        "candidate_1",
        "global_structure",
        "codex sol (high)",
    )
    assert world.current.replays.get().passed
    assert command("campaign", "import", folder).json == imported
    total = command("campaign", "report").json["total"]
    assert (total["accepted_first_half"], total["repaired_share"]) == (1, None)

    loop = Loop.objects.get()
    for page in (loop.campaign, *loop.episodes.all()):
        assert organiser.get(page.get_absolute_url()).status_code == 200
    assert organiser.post(f"/api/v1/campaigns/{loop.pk}/resume/").status_code == 409


def test_a_folder_with_a_path_that_leaves_it_imports_nothing(command, tmp_path):
    seed = [{"candidate_id": "x", "artifact_path": "../outside", "episode_index": 1}]
    refused = command("campaign", "import", campaign_folder(tmp_path / "run", [], working_seed=seed))
    assert refused.code == 2 and "leaves the campaign's folder" in refused.err and not Loop.objects.exists()


def test_an_import_is_never_mixed_into_another_campaign(command, campaign_file, tmp_path):
    folder = campaign_folder(tmp_path / "run", [("infra-fail", False, None)])
    make_loop("upstream-1")
    assert "Give this one a --name" in command("campaign", "import", folder).err
    assert command("campaign", "import", folder, "--name", "theirs").json["episodes"] == 1
    assert "from elsewhere" in command("campaign", "run", campaign_file("nothing", name="theirs")).err
    write_json(folder / "episodes/001/episode-record.json", {"episode_index": 1, "candidate_id": "other"})
    assert command("campaign", "import", folder, "--name", "theirs").code == 2
