import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.support import tiny

WRONG = "def decision_from_image(image): return 'left'"


@pytest.fixture(autouse=True)
def images_go_to_a_test_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "pixelproof.cli.world_options.tempfile", SimpleNamespace(mkdtemp=lambda prefix: tmp_path)
    )


def test_verify_prints_the_agreed_keys(command, tmp_path):
    done = command("verify", tiny.write(tmp_path), "--seed", 7, "--trust")
    assert (done.code, done.json["passed"], done.json["seed"], len(done.json["checks"])) == (0, True, 7, 11)
    assert done.json["isolation"]
    assert all({"name", "status", "detail"} <= check.keys() for check in done.json["checks"])


def test_replay_prints_the_agreed_keys(command, tmp_path):
    done = command("replay", tiny.write(tmp_path), "--scenes", 6, "--seed", 0, "--trust")
    assert done.code == 0
    assert (
        done.json.items() >= {"passed": True, "seed": 0, "scenes": 6, "agreed": 6, "quarantined": 0}.items()
    )


def test_pattern_prints_the_agreed_keys_or_draws_the_masks(command, tmp_path):
    folder = tiny.write(tmp_path)
    measured = command("pattern", folder, "--trust").json
    assert (measured["extent"], measured["complete"]) == ("focal", True)
    assert {"shape", "stable"} <= measured.keys()
    active = sum(cell for scene in measured["scenes"] for row in scene["mask"] for cell in row)
    assert command("pattern", folder, "--trust", as_json=False).out.count("#") == active


@pytest.mark.parametrize("name", ["verify", "replay"])
def test_a_failure_exits_with_1_and_names_an_image_that_opens(command, tmp_path, name):
    done = command(name, tiny.write(tmp_path, oracle=WRONG), "--trust", as_json=False)
    assert done.code == 1
    assert "The forward program says 'right', and the inverse program says 'left'." in done.out
    path = done.out.split("Image: ")[1].splitlines()[0]
    assert Image.open(path).size == (64, 64)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "no_such_world"], "no_such_world"),
        (["verify", "x" * 5000], "xxx"),
        (["verify", Path(__file__).parent], "holds no world"),
        (["pattern", __file__], "is not a folder"),
        (["replay", "circles_touch", "--difficulty", 9], "has no difficulty 9"),
        (["replay", "circles_touch", "--seed", -1], "A seed must be"),
        (["worlds", "new", __file__], "is a file"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(command, arguments, message):
    done = command(*arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_the_list_has_the_library_and_no_teaching_world(command):
    rows = {row["id"]: row for row in command("worlds", "list").json}
    assert (rows["circles_touch"]["profile"], rows["circles_touch"]["activevision_task"]) == (
        "topology",
        None,
    )
    assert "line_slope" not in rows


def test_the_starter_world_passes_without_a_warning_and_is_never_overwritten(command, tmp_path, sandboxed):
    assert command("worlds", "new", tmp_path / "mine").code == 0
    done = command("verify", tmp_path / "mine", "--seed", 0)
    assert {check["status"] for check in done.json["checks"]} == {"pass", "not_applicable"}
    (tmp_path / "mine" / "oracle.py").write_text("mine")
    assert command("worlds", "new", tmp_path / "mine").code == 2
    assert (tmp_path / "mine" / "oracle.py").read_text() == "mine"


def test_replaying_a_folder_loads_neither_django_nor_numpy(tmp_path):
    script = (
        "import sys; from pixelproof.cli.main import main\n"
        f"main(['replay', {str(tiny.write(tmp_path))!r}, '--scenes=1', '--trust'], standalone_mode=False)\n"
        "assert not {'django', 'celery', 'numpy'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_preview_shows_scenes_with_their_questions_and_answers(command, tmp_path):
    folder, out = tiny.write(tmp_path), tmp_path / "new" / "sheet.html"
    done = command("worlds", "preview", folder, "--out", out, "--scenes", 5, "--trust")
    assert (done.code, len(done.json["scenes"]), done.json["failures"]) == (0, 5, [])
    figures = out.read_text().split("<figure>")[1:]
    for scene, figure in zip(done.json["scenes"], figures, strict=True):
        question = scene["questions"][0]
        assert "data:image/png" in figure and question["text"] in figure
        assert f"Answer: <strong>{question['answer']}</strong>" in figure


def test_preview_keeps_the_scenes_on_which_the_programs_disagree(command, tmp_path):
    folder, out = tiny.write(tmp_path, oracle=WRONG), tmp_path / "sheet.png"
    done = command("worlds", "preview", folder, "--out", out, "--scenes", 8, "--trust")
    assert (done.code, len(done.json["scenes"]) + len(done.json["failures"])) == (1, 8)
    assert {(each["forward"], each["inverse"]) for each in done.json["failures"]} == {("right", "left")}
    colours = {colour for _, colour in Image.open(out).getcolors(10**6)}
    assert {(255, 0, 0), (0, 0, 255)} <= colours


def test_preview_writes_no_other_kind_of_file(command, tmp_path):
    renderer = tiny.write(tmp_path) / "renderer.py"
    before = renderer.read_text()
    done = command("worlds", "preview", renderer.parent, "--out", renderer, "--trust")
    assert (done.code, renderer.read_text()) == (2, before)
