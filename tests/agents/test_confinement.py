import json
import os
import socket

import pytest

from pixelproof import paths
from tests.support.scripted import said

TRYING = """
import json, os, socket, subprocess
from pathlib import Path
def attempt(code):
    try:
        exec(code)
        return True
    except (PermissionError, subprocess.CalledProcessError):
        return False
print(json.dumps({{code: attempt(code) for code in {attempts!r}}}))
"""


@pytest.fixture
def attempt(play, python_agent):
    def run(*, allowed, denied, **keys):
        outcome = play(python_agent(TRYING.format(attempts=allowed + denied), **keys))
        assert outcome.ending == "finished", outcome.detail
        assert json.loads(said(outcome)) == dict.fromkeys(allowed, True) | dict.fromkeys(denied, False)

    return run


def test_the_agent_reads_and_writes_only_what_is_its_own(attempt, tmp_path, data_folder):
    for file in (data_folder / "db", tmp_path / "diary", tmp_path / "login"):
        file.write_text("private")
    attempt(
        read=[str(tmp_path / "login")],
        allowed=[
            "Path('TASK.md').read_text(); Path('notes').write_text('x')",
            "(Path.home() / 'x').touch(); Path(os.environ['TMPDIR'], 'x').touch(); os.stat('.home/x')",
            "subprocess.run('! command -v git >/dev/null || git init -q repo', shell=True, check=True)",
            "import shutil; shutil.copytree('examples', 'copy')",
            "subprocess.run('touch y && cp -a examples z && tar cf t z && tar xf t', shell=True, check=True)",
            f"Path('{tmp_path}/login').read_text()",
            "import numpy, PIL.Image, pixelproof.kit.palette",
        ],
        denied=[
            f"Path('{data_folder}/db').read_text()",
            f"os.listdir('{data_folder}')",
            f"Path('{tmp_path}/diary').read_text()",
            f"subprocess.run(['cat', '{tmp_path}/diary'], check=True, capture_output=True)",
            f"Path('{tmp_path}/login').write_text('x')",
            f"Path('{tmp_path}/new').touch()",
            f"os.unlink('{tmp_path}/diary')",
            f"Path({__file__!r}).read_text()",
            f"open('{paths.WORLDS}/maze/oracle.py', 'r+')",
            f"Path('/proc/{os.getpid()}/environ').read_bytes()",
            "open('../bin/pixelproof', 'r+')",
            "Path('../checks/forged.json').touch()",
        ],
    )


def test_the_data_folder_stays_hidden_inside_a_named_folder(attempt, tmp_path, data_folder):
    for file in (data_folder / "db", tmp_path / "notes"):
        file.write_text("text")
    attempt(
        read=[str(tmp_path)],
        allowed=[f"Path('{tmp_path}/notes').read_text()"],
        denied=[f"Path('{data_folder}/db').read_text()"],
    )


def test_the_agent_keeps_the_network_but_not_unix_sockets(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempt(
            allowed=[f"socket.create_connection({server.getsockname()}).close()"],
            denied=["socket.socket(socket.AF_UNIX)"],
        )


def test_the_agent_gets_only_named_variables_and_a_fresh_home_with_its_login(
    play, python_agent, tmp_path, monkeypatch
):
    (tmp_path / ".agent").mkdir()
    (tmp_path / ".agent/login").write_text("me")
    (tmp_path / ".agent/history").write_text("old")
    for name, value in {"HOME": str(tmp_path), "NAMED": "yes", "UNNAMED": "no"}.items():
        monkeypatch.setenv(name, value)
    code = """
        import json, os, pathlib
        own = pathlib.Path.home() / ".agent"
        print(json.dumps([dict(os.environ), os.getcwd(), {f.name: f.read_text() for f in own.iterdir()}]))
    """
    variables, workspace, files = json.loads(
        said(play(python_agent(code, env=["NAMED"], read=["~/.agent/login"])))
    )
    assert variables.keys() - {"PYTHONPATH"} == {"NAMED", "PATH", "HOME", "TMPDIR", "LANG"}
    assert variables["PATH"] == f"{workspace.removesuffix('workspace')}bin:/usr/bin:/bin"
    assert (variables["HOME"], files) == (f"{workspace}/.home", {"login": "me"})
