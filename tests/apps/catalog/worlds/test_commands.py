import tempfile
from types import SimpleNamespace

import pytest

from pixelproof.apps.catalog.models import CheckRun, Dataset, Instance, Pattern, Replay, World
from tests.support import tiny
from tests.support.samples import ALWAYS_LEFT, LEVELS, catalogue, distinct


@pytest.fixture(autouse=True)
def images_go_to_a_test_folder(tmp_path, monkeypatch):
    scratch = SimpleNamespace(mkdtemp=lambda prefix: tempfile.mkdtemp(dir=tmp_path))
    monkeypatch.setattr("pixelproof.cli.world_options.tempfile", scratch)


def test_add_reports_each_folder_and_a_bad_one_stops_no_other(command, tmp_path):
    folders = [
        tmp_path / "missing",
        tiny.write(tmp_path / "wrong", oracle=ALWAYS_LEFT),
        tiny.write(tmp_path / "one" / "submission"),
        tiny.write(tmp_path / "copy"),
        tiny.write(tmp_path / "two" / "submission", **distinct(3)),
    ]
    done = command("worlds", "add", *folders, "--campaign", "Mine")
    assert [(row["status"], row["id"], row["duplicate_of"]) for row in done.json["worlds"]] == [
        ("error", None, None),
        ("failed", None, None),
        ("added", "submission", None),
        ("duplicate", None, "submission"),
        ("added", "submission-2", None),
    ]
    assert (done.code, done.json["added"], World.objects.filter(campaign__name="Mine").count()) == (2, 2, 2)
    again = command("worlds", "add", folders[2], folders[4], "--campaign", "Mine", as_json=False)
    assert (again.code, again.out.splitlines()[-1]) == (0, "Mine: 2 unchanged.")


def test_add_exits_with_1_on_a_duplicate_unless_it_is_allowed(command, tmp_path):
    folder = tiny.write(tmp_path / "copy", **distinct(1))
    done = command("worlds", "add", folder)
    assert (done.code, done.json["worlds"][0]["duplicate_of"]) == (1, "built_in")
    assert command("worlds", "add", folder, "--allow-duplicates").json["added"] == 1


def test_generate_uses_the_library_by_default(command):
    done = command("generate", "d", "--per-world", 2)
    assert (done.code, done.json["dataset"], done.json["instances"]) == (0, "d", 2)
    assert set(Instance.objects.values_list("task", "experiment")) == {("built_in", "Built-in library")}


def test_generate_takes_ids_folders_and_campaigns(command, tmp_path):
    catalogue("by_id", oracle="# 1")
    catalogue("by_campaign", campaign="Other", oracle="# 2")
    chosen = ["--world", "by_id", "--world", "lesson", "--world", tiny.write(tmp_path / "by_folder")]
    assert command("generate", "d", "--per-world", 1, "--campaign", "Other", *chosen).code == 0
    assert dict(Instance.objects.values_list("task", "experiment")) == {
        "by_id": "Trials",
        "by_campaign": "Other",
        "lesson": "Teaching examples",
        "by_folder": "Added worlds",
    }


def test_generate_refuses_a_folder_that_fails_its_checks(command, tmp_path):
    done = command(
        "generate", "d", "--per-world", 1, "--world", tiny.write(tmp_path / "w", oracle=ALWAYS_LEFT)
    )
    assert (done.code, Dataset.objects.count()) == (1, 0)
    assert "agreement" in done.json["shortfalls"][0]


def test_generate_exits_with_1_when_a_world_falls_short(command):
    catalogue("broken", renderer="1 / 0")
    done = command("generate", "d", "--per-world", 1, "--world", "broken", "--world", "built_in")
    assert (done.code, done.json["instances"], len(done.json["shortfalls"])) == (1, 1, 1)


def test_results_for_a_catalogued_id_are_kept(command):
    version = catalogue().current
    assert command("replay", "tiny", "--scenes", 5, "--seed", 3).json["agreed"] == 5
    assert command("verify", "tiny", "--seed", 4).json["passed"]
    assert command("pattern", "tiny").json["extent"] == Pattern.objects.get(version=version).extent
    assert (Replay.objects.get(version=version).seed, CheckRun.objects.get(version=version).seed) == (3, 4)


def test_a_campaign_is_replayed_world_by_world(command):
    catalogue("bad", oracle=ALWAYS_LEFT)
    catalogue("good")
    done = command("replay", "--campaign", "Trials", "--scenes", 4)
    assert (done.code, done.json["passed"], Replay.objects.count()) == (1, False, 2)
    assert [(each["world"], each["agreed"]) for each in done.json["replays"]] == [("bad", 2), ("good", 4)]


def test_a_campaign_does_not_pass_while_a_world_could_not_be_replayed(command):
    catalogue("levels", **LEVELS)
    catalogue("plain")
    done = command("replay", "--campaign", "Trials", "--scenes", 2, "--difficulty", 2)
    assert (done.code, [each["world"] for each in done.json["skipped"]]) == (1, ["plain"])


def test_stored_replay_names_the_changed_instance(command):
    for name in ("kept", "altered"):
        command("generate", name, "--per-world", 1)
    Instance.objects.filter(dataset__name="altered").update(answer="up")
    done = command("replay", "built_in", "--stored")
    assert (done.code, done.json["scenes"], done.json["agreed"]) == (1, 2, 1)
    assert [change["dataset"] for change in done.json["changes"]] == ["altered"]
    assert command("replay", "--campaign", "Built-in library", "--stored", "--dataset", "kept").code == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["generate", "d", "--per-world", 1, "--world", "nowhere"], "nowhere"),
        (["generate", "d", "--per-world", 1, "--campaign", "nowhere"], "no campaign"),
        (["generate", "d", "--per-world", 0], "per-world"),
        (["generate", "", "--per-world", 1], "name"),
        (["replay"], "either"),
        (["replay", "built_in", "--campaign", "Trials"], "either"),
        (["replay", "--campaign", "\udcff"], "no campaign"),
        (["replay", "built_in", "--stored", "--seed", 1], "--seed"),
        (["replay", "built_in", "--dataset", "d"], "--stored"),
        (["replay", "built_in", "--stored"], "no stored instances"),
        (["worlds", "add", ".", "--campaign", "a\nb"], "name"),
    ],
)
def test_bad_input_is_named(command, words, cause):
    done = command(*words)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err
