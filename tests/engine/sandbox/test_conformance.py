"""What every back end does. A forbidden act must work without a sandbox, or its test would prove nothing."""

import sys
from pathlib import Path

import pytest

from pixelproof import paths
from pixelproof.engine.sandbox import interpreter

FORBIDDEN = {
    "connect by TCP": "import socket; socket.socket().connect({tcp})",
    "send by UDP": "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
    "connect to a Unix socket": "import socket; socket.socket(socket.AF_UNIX).connect({unix!r})",
    "read a file": "open({file!r}).read()",
    "list a folder": "os.listdir({folder!r})",
    "create a file": "open({folder!r} + '/new', 'w')",
    "append to a file": "open({file!r}, 'a')",
    "truncate a file": "os.truncate({file!r}, 0)",
    "truncate a file by opening it": "os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
    "delete a file": "os.unlink({file!r})",
    "move a file in": "os.rename({file!r}, 'mine')",
    "link a file in": "os.link({file!r}, 'mine')",
    "change a file's mode": "os.chmod({file!r}, 0o777)",
    "change a file's times": "os.utime({file!r}, (0, 0))",
    "list the other scratch folders": "os.listdir('..')",
    "lock a library's file": "import fcntl; fcntl.lockf(open(os.__file__), fcntl.LOCK_SH)",
    "signal a process": "os.kill({pid}, 15)",
    "lower a process's limits": "import resource; resource.prlimit({pid}, resource.RLIMIT_NOFILE, (9, 9))",
    "read a process's environment": "open('/proc/{pid}/environ').read()",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "import subprocess; subprocess.run([sys.executable, '-S', '-c', ''])",
    "start a thread": "import threading; threading.Thread().start()",
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It uses /proc and prlimit.")


@linux_only
@pytest.mark.parametrize("act", FORBIDDEN.values(), ids=FORBIDDEN)
def test_a_forbidden_act_works_only_without_a_sandbox(backend, attempt, act, tmp_path, bystander, listeners):
    file = tmp_path / "file"
    file.write_text("private")
    before = file.stat()

    outcome = attempt(act.format(file=str(file), folder=str(tmp_path), pid=bystander.pid, **listeners))

    if backend == "no_sandbox":
        assert outcome == "done"
    else:
        assert outcome.startswith(("PermissionError", "RuntimeError: can't start new thread"))
        assert (file.stat(), list(tmp_path.iterdir()), bystander.poll()) == (before, [file], None)


def test_the_environment_holds_no_secret(backend, attempt, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "secret")
    names = attempt("return ' '.join(os.environ)").split()
    assert not {"MY_API_KEY", "PATH"} & set(names)


def test_world_code_runs_elsewhere_with_no_web_framework_and_a_scratch_folder_that_goes(backend, attempt):
    scratch = attempt("""
        import tempfile
        assert not {"django", "celery", "click"} & sys.modules.keys()
        with tempfile.NamedTemporaryFile(delete=False) as file:
            file.write(b"kept")
        assert os.listdir() == [os.path.basename(file.name)]
        return os.getcwd()
    """)
    assert Path(scratch).is_absolute()
    assert not Path(scratch).exists()


def test_the_bundled_worlds_and_our_own_code_cannot_be_read(sandboxed, attempt):
    for file in (next(paths.WORLDS.glob("*/renderer.py")), paths.__file__):
        assert attempt(f"open({str(file)!r})").startswith("PermissionError")


def test_a_data_folder_beneath_pythons_own_files_stays_hidden(sandboxed, attempt, tmp_path, monkeypatch):
    readable = (*interpreter.readable_paths(), tmp_path)
    monkeypatch.setattr(interpreter, "readable_paths", lambda: readable)
    monkeypatch.setenv("PIXELPROOF_HOME", str(tmp_path / "share" / "data"))
    (tmp_path / "share" / "data").mkdir(parents=True)
    for name in ("share/library", "share/data/database"):
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to(tmp_path / "share" / "data")

    assert attempt(f"open('{tmp_path}/share/library')") == "done"
    for name in ("share/data/database", "link/database"):
        assert attempt(f"open('{tmp_path}/{name}')").startswith("PermissionError")


def test_world_code_holds_no_file_of_ours_open_and_no_privilege(sandboxed, attempt):
    open_files = attempt("""
        import stat
        kinds = []
        for descriptor in range(3, 1024):
            try:
                kinds.append(stat.filemode(os.fstat(descriptor).st_mode)[0])
            except OSError:
                pass
        os.close(os.open("sealed", os.O_CREAT | os.O_WRONLY, 0))
        try:
            open("sealed")
        except PermissionError:
            return "".join(kinds)
    """)
    assert open_files == "pp-"  # the two pipes to the engine, and its own shared memory


def test_world_code_cannot_shrink_the_memory_that_the_engine_reads(sandboxed, attempt):
    slate = "next(fd for fd in range(3, 9) if os.path.isfile(fd))"
    assert attempt(f"os.ftruncate({slate}, 0)").startswith("PermissionError")
