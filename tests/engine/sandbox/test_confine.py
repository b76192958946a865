"""The confinement on its own, as it is used for a coding agent, and on older kernels."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import pixelproof
from pixelproof.engine.sandbox import landlock, seccomp
from pixelproof.engine.sandbox.confine import Policy, gaps
from pixelproof.engine.sandbox.syscalls import ARCHITECTURES
from tests.support import tiny

pytestmark = pytest.mark.usefixtures("sandboxed")

SYSTEM = ["/bin", "/lib", "/lib64", "/usr", "/etc", sys.prefix, sys.base_prefix]
PRELUDE = """
import os, socket, subprocess, sys
from pathlib import Path
from pixelproof.engine.sandbox import confine, landlock
landlock.abi = lambda: {abi}
policy = confine.Policy(
    read=tuple(map(Path, {read})),
    write=(Path.cwd(), Path(os.devnull)),
    programs={programs},
    network={programs},
)
confine.confine(policy)
def works(act):
    try:
        act()
    except OSError:
        return False
    return True
"""


@pytest.fixture
def confined(tmp_path):
    def run(code, *, programs, abi=None):
        workspace = tmp_path / "workspace"
        workspace.mkdir(exist_ok=True)
        read = [*SYSTEM, str(Path(pixelproof.__file__).parent), str(tmp_path / "readable")]
        script = PRELUDE.format(abi=abi or landlock.abi(), read=read, programs=programs) + code
        environment = {"TMPDIR": str(workspace), "HOME": str(workspace)}
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=workspace, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    return run


def test_an_agent_has_the_network_and_its_workspace_and_no_more(confined, tmp_path, listeners):
    outside = tmp_path / "outside"
    outside.touch(0o600)
    code = f"""
os.chmod({str(outside)!r}, 0o777)
print(
    works(lambda: socket.socket().connect({listeners["tcp"]})),
    works(lambda: Path("a/b").mkdir(parents=True)),
    works(lambda: socket.socket(socket.AF_UNIX).connect({listeners["unix"]!r})),
    subprocess.run(["/bin/cat", {str(outside)!r}]).returncode == 0,
)
"""
    assert confined(code, programs=True) == "True True False False"
    assert outside.stat().st_mode & 0o777 == 0o600


def test_an_agent_cannot_signal_others_where_the_kernel_can_stop_it(confined, bystander):
    stopped = confined(f"print(not works(lambda: os.kill({bystander.pid}, 0)))", programs=True) == "True"
    assert stopped == ("can signal processes" not in gaps(Policy(programs=True)))


def test_an_agent_can_run_the_checks_from_inside_its_confinement(confined, tmp_path):
    tiny.write(tmp_path / "workspace" / "submission")
    code = "from pixelproof.cli.main import main; main(['verify', 'submission', '--json'])"
    result = json.loads(confined(code, programs=True))
    assert (result["passed"], result["isolation"][:8]) == (True, "landlock")


@pytest.mark.parametrize("abi", [1, 2, 3, 5])
def test_an_old_landlock_leaves_a_world_no_gap(confined, tmp_path, bystander, abi):
    file = tmp_path / "readable"
    file.write_text("kept")
    code = f"""
print(any(map(works, [
    lambda: os.open({str(file)!r}, os.O_RDONLY | os.O_TRUNC),
    lambda: os.truncate({str(file)!r}, 0),
    lambda: os.kill({bystander.pid}, 0),
    lambda: os.listdir(".."),
])), works(lambda: open({str(file)!r})), confine.gaps(policy))
"""
    assert confined(code, programs=False, abi=min(abi, landlock.abi())) == "False True []"
    assert file.read_text() == "kept"


def test_an_old_landlock_has_gaps_for_an_agent_and_says_so(monkeypatch):
    monkeypatch.setattr(landlock, "abi", lambda: 2)
    assert gaps(Policy(programs=True)) == ["can empty files outside it", "can signal processes"]
    monkeypatch.setattr(landlock, "abi", lambda: 1)
    assert gaps(Policy(programs=True))[0].startswith("cannot rename or link a file into another folder")


def test_every_call_that_a_filter_names_has_a_number_on_both_architectures():
    named = {*seccomp._for_computing(), *seccomp._for_programs(network=True)}
    assert named == ARCHITECTURES["x86_64"].numbers.keys()
    # aarch64 has only the newer form of each of these, such as openat.
    legacy = (
        "access chmod chown dup2 futimesat lchown lstat open readlink rename stat time unlink utime utimes"
    )
    assert named - ARCHITECTURES["aarch64"].numbers.keys() == set(legacy.split())
