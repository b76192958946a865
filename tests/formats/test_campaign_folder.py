import json

import pytest

from pixelproof.errors import InputError
from pixelproof.formats.campaign_folder import read_campaign_folder
from tests.support import tiny
from tests.support.upstream import campaign_folder, write_json

WORLD = "candidates/working-seed/episode-001__candidate_1"


@pytest.fixture
def folder(tmp_path):
    episodes = [("complete", True, {}), ("scientific-fail", False, {}), ("infra-fail", False, None)]
    return campaign_folder(tmp_path / "run", episodes)


def point_at(folder, path):
    state = json.loads((folder / "state.json").read_text())
    state["working_seed"][1]["artifact_path"] = str(path)
    write_json(folder / "state.json", state)


def test_a_folder_gives_its_agent_its_profile_and_its_episodes(folder):
    read = read_campaign_folder(folder)
    assert (read.name, read.profile, read.starting_worlds) == ("upstream-1", "global_structure", 1)
    assert (read.adapter, read.model, read.effort) == ("codex", "sol", "high")
    assert [(each.number, each.accepted, each.agent_seconds, each.world) for each in read.episodes] == [
        (1, True, 600, folder / WORLD),
        (2, False, 600, folder / "candidates/failed/episode-002__candidate_2"),
        (3, False, 600, None),
    ]


@pytest.mark.parametrize("home", ["/home/someone/runs/upstream-1/", "C:\\runs\\upstream-1\\", "./"])
def test_a_folder_that_was_moved_still_finds_its_worlds(folder, home):
    point_at(folder, home + WORLD)
    assert read_campaign_folder(folder).episodes[0].world == folder / WORLD


@pytest.mark.parametrize("way", ["relative", "absolute", "link", "linked record"])
def test_a_path_that_leaves_the_folder_is_refused(folder, tmp_path, way):
    outside = tiny.write(tmp_path / "outside")
    if way == "linked record":
        record = folder / "episodes/002/episode-record.json"
        record.symlink_to(record.rename(outside / "record.json"))
    else:
        (folder / "link").symlink_to(outside)
        point_at(folder, {"relative": "../outside", "absolute": outside, "link": "link"}[way])
    with pytest.raises(InputError, match="leaves the campaign's folder"):
        read_campaign_folder(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "episodes/002/episode-record.json is not JSON"),
        ("[]", "must hold an object"),
        ("{}", "has no episode_index"),
        ('{"episode_index": 1}', "episode 1 is there twice"),
        ('{"episode_index": true}', "episode_index must be a count"),
        ('{"episode_index": 2, "agent_seconds": NaN}', "agent_seconds must be a number"),
        ('{"episode_index": 2, "working_seed_eligible": "no"}', "must be true or false"),
    ],
)
def test_a_broken_record_is_named(folder, text, message):
    (folder / "episodes/002/episode-record.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_campaign_folder(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_that_windows_saved_reads_the_same(folder, encoding):
    before = read_campaign_folder(folder)
    for path in (folder / "state.json", folder / "run-config.json"):
        path.write_text(path.read_text(), encoding=encoding)
    assert read_campaign_folder(folder) == before
