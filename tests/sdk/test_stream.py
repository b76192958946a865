import pickle
import subprocess
import sys
from collections import Counter
from itertools import islice

import psutil
import pytest

from pixelproof import sdk
from pixelproof.engine.results import UntrustedWorldError
from pixelproof.engine.seeds import RANGES
from tests.support import tiny

MARKED = "def sample_scene(seed): return {'seed': seed, **honest_sample(seed)}\n"


@pytest.fixture
def stream(tmp_path):
    """Over two tiny worlds, of which one fills in its question."""
    folders = [tiny.write(tmp_path / "plain"), tiny.write(tmp_path / "asking", **tiny.ASKING)]
    return lambda **settings: sdk.stream(folders, trust=True, **settings)


def test_three_lines_give_a_built_in_question_with_no_django(tmp_path):
    script = (
        "import sys, pixelproof; assert not {'numpy', 'PIL'} & sys.modules.keys()\n"
        "from pixelproof import sdk\n"
        "items = iter(sdk.stream(['circles_touch'], seed=0, difficulty=1)); item = next(items)\n"
        "print(item.score(f'<answer>{item.answer}</answer>'), item.images[0].mode, item.question in item.prompt)\n"
        "assert not {'django', 'pyarrow', 'numpy'} & sys.modules.keys()"
    )
    home = tmp_path / "home"
    done = subprocess.run(
        [sys.executable, "-c", script],
        env={"PIXELPROOF_HOME": home},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.stdout, done.stderr, done.returncode, home.exists()) == ("1.0 RGB True\n", "", 0, False)


def test_the_items_depend_on_the_seed_and_on_nothing_else(stream):
    items = list(stream(size=12))
    assert items == list(islice(pickle.loads(pickle.dumps(stream(workers=1))), 12))
    assert Counter(item.world for item in items) == {"plain": 6, "asking": 6}
    assert all(item.seed in RANGES["training"] and "{" not in item.question for item in items)
    with stream(size=12) as indexed:
        assert (len(indexed), indexed[-1], indexed.shard(1, 2).shard(1, 3)[1]) == (12, items[11], items[9])
    assert not {item.id for item in items} & {item.id for item in stream(size=4, seed=1)}
    assert all(item.seed in RANGES["evaluation"] for item in stream(size=4, purpose="evaluation"))


def test_shards_share_out_the_items_and_each_gets_every_world_and_answer(stream):
    whole = stream(size=41)
    shards = [list(whole.shard(index, 2)) for index in range(2)]
    items = list(whole)
    assert shards == [items[::2], items[1::2]]
    assert all(len({(item.world, item.answer) for item in shard}) == 4 for shard in shards)


def test_datasets_reads_the_same_rows(stream):
    items = list(stream(size=4))
    rows = list(stream(size=4).to_dataset(shards=2))
    assert [(row["id"], row["images"][0].tobytes()) for row in rows] == [
        (item.id, item.images[0].tobytes()) for item in items[::2] + items[1::2]
    ]
    assert rows[0]["prompt"][0]["content"][1]["text"] == items[0].prompt


def test_quarantined_and_misread_scenes_are_replaced(tmp_path):
    renderer = MARKED + (
        "def is_quarantined(scene): return scene['seed'] % 4 == 0\n"
        "def analytic_gold(scene): return 'up' if scene['seed'] % 5 == 0 else honest_gold(scene)"
    )
    with pytest.warns(UserWarning, match="says 'up'") as warned:
        seeds = {
            item.seed for item in sdk.stream(tiny.write(tmp_path, renderer=renderer), size=20, trust=True)
        }
    assert (len(seeds), len(warned)) == (20, 1)
    assert all(seed % 4 and seed % 5 for seed in seeds)


def test_no_process_outlasts_a_loop_however_it_ends(stream, tmp_path):
    before = set(psutil.Process().children(recursive=True))

    def left():
        return set(psutil.Process().children(recursive=True)) - before

    for _ in stream():
        assert left()
        break
    assert not left()
    assert stream()[5].answer in ("left", "right")
    assert not left()
    broken = tiny.write(tmp_path / "broken", oracle="def decision_from_image(image): return 'up'")
    with pytest.raises(sdk.InputError, match="broken gave no fit scene"):
        list(sdk.stream(broken, trust=True))
    assert not left()


def test_without_a_sandbox_a_folder_needs_trust(tmp_path, monkeypatch):
    monkeypatch.setenv("PIXELPROOF_SANDBOX", "off")
    with pytest.raises(UntrustedWorldError):
        sdk.stream(tiny.write(tmp_path))
    assert len(list(sdk.stream(tmp_path, size=1, trust=True))) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"worlds": "mace"}, "no built-in world or folder called 'mace'"),
        ({"worlds": ["maze", "maze"]}, "only once"),
        ({"worlds": []}, "one world or more"),
        ({"difficulty": 99}, "has no difficulty 99"),
        ({"purpose": "test"}, "training or evaluation"),
        ({"seed": 2**31}, "A seed must be"),
        ({"size": 1e3}, "`size` must be a whole number"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(sdk.InputError, match=message):
        sdk.stream(**{"worlds": "maze"} | settings)
