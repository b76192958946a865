"""A program written against any release keeps working."""

import json
import os
import subprocess
import sys

import pytest

from tests.stored.interface import HERE, ROOT, still_offered, takes_every_call


@pytest.mark.parametrize("version", sorted(path.stem for path in (HERE / "interfaces").glob("*.json")))
def test_all_that_a_release_offered_is_still_offered(version):
    done = subprocess.run(
        [sys.executable, "-m", "tests.stored.interface", version, "--check"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {}, done.stdout


@pytest.mark.parametrize(
    ("new", "suits"),
    [
        ("a, b=, *, c", True),
        ("a, b=, d=, *, c=, e=", True),
        ("a, b=, c=", True),
        ("a, d=, b=, *, c", False),
        ("a, b, *, c", False),
        ("a, b=", False),
        ("a, *, b=, c", False),
        ("a, b=, *, c, d", False),
    ],
)
def test_only_changes_that_break_no_call_pass(new, suits):
    assert takes_every_call("a, b=, *, c", new) is suits


def test_a_name_that_is_gone_is_noticed():
    assert still_offered("pixelproof.sdk:worlds", "")
    assert not still_offered("pixelproof.sdk:never_there", "")
    assert not still_offered("pixelproof.never_there:parse", "")
