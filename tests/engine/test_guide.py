import re
import shlex
from pathlib import Path

from pixelproof.engine.checks.outcome import HOOK_NAMES, NAMES

DOCS = Path(__file__).parents[2] / "docs"


def test_the_guides_example_passes_as_written(command, tmp_path, monkeypatch, sandboxed):
    guide = (DOCS / "writing-a-world.md").read_text()
    new, preview, verify, replay = map(shlex.split, re.findall(r"^\$ pixelproof (.*)", guide, re.M))
    files = dict(re.findall(r"^### `(\S+)`.*?^```\w+\n(.*?)^```", guide, re.M | re.S))
    monkeypatch.chdir(tmp_path)

    assert sorted(command(*new).json["files"]) == sorted(files.keys() - {"proof.py"})
    for name, text in files.items():
        Path(new[-1], name).write_text(text)

    assert command(*preview).code == 0 and Path(preview[-1]).exists()
    checks = command(*verify, "--seed", 0).json["checks"]
    assert checks[-1]["name"] == "proof"
    assert {check["status"] for check in checks} == {"pass", "not_applicable"}
    assert command(*replay).json["agreed"] == 50


def test_every_check_is_documented():
    assert re.findall(r"^\| `(\w+)` \| (?!macOS)", (DOCS / "verification.md").read_text(), re.M) == [
        *NAMES,
        *HOOK_NAMES,
    ]
