"""Writes a dataset back, and holds its patch against Git."""

import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from pixelproof.apps.catalog.models import Instance
from tests.support.rulings import rule_instance

COMPANIONS = {"corrections.patch", "pull-request.md", "not-written.txt", "moves.csv"}


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def take_in(command, source, *options, name="d"):
    finished = command("import", source, "--name", name, *options)
    assert finished.code == 0, (finished.out, finished.err)


def rule(key, ruling, dataset="d", **said):
    return rule_instance(Instance.current.get(dataset__name=dataset, key=key), ruling, **said)


def patched(source, patch):
    """A copy of the source, after `git apply`."""
    copy = Path(shutil.copytree(source, Path(mkdtemp(dir=source.parent), "copy")))
    subprocess.run(["git", "apply", "--whitespace=nowarn", patch], cwd=copy, check=True)
    return copy


def written_back(command, source, dataset="d"):
    """The report and the files. Any patch must turn the source into those files."""
    out = Path(mkdtemp(dir=source.parent))
    finished = command("export", dataset, "--format", "source", "--out", out)
    assert finished.code == 0, finished.err
    files = files_in(out)
    if finished.json["patch"] and "moves.csv" not in files:
        theirs = files_in(patched(source, out / "corrections.patch"))
        for name in finished.json["files"]:
            assert theirs.get(name) == files.get(name), name
    return finished.json, files


def rows_of(keys, third=("Q3 é?", "y")):
    return [
        {
            "id": n,
            "question": third[0] if n == 3 else f"Q{n} é?",
            "options": ["x", third[1] if n == 3 else "y"],
        }
        | {"answer": key, "weight": 1.5}
        for n, key in keys.items()
    ]


ROWS = rows_of({1: "B", 2: "A", 3: "A", 4: "B", 5: "A"})
