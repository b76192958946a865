"""The two ways to start a world's process: forked and confined, or plain where there is no sandbox."""

import atexit
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pixelproof.engine.sandbox import confine, interpreter, landlock

if sys.platform == "linux":
    import fcntl

NO_ISOLATION = "none"


def isolation() -> str:
    """What confines world code here: `landlock-6+seccomp`, with Landlock's ABI version, or `none`."""
    if os.environ.get("PIXELPROOF_SANDBOX") == "off" or not confine.available():
        return NO_ISOLATION
    return f"landlock-{landlock.abi()}+seccomp"


@dataclass(frozen=True)
class Started:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path
    end: Callable[[], int | None]  # kills and reaps the process, and gives its exit code


def start_plain(*, hash_seed: int, output: IO[bytes]) -> Started:
    process = subprocess.Popen(
        interpreter.command("child"),
        env=interpreter.environment(hash_seed),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=output,
        start_new_session=True,
    )
    assert process.stdin and process.stdout

    def end() -> int:
        process.kill()
        return process.wait()

    return Started(
        process.pid, process.stdin, process.stdout, Path(tempfile.mkdtemp(prefix="pixelproof-")), end
    )


def start_forked(*, hash_seed: int, output: IO[bytes], preload: Sequence[str]) -> Started:
    with _forkers_lock:
        key = (os.getpid(), hash_seed)
        if key not in _forkers or not _forkers[key].usable():
            _forkers[key] = _Forker(hash_seed)
        forker = _forkers[key]
    return forker.fork(output, preload)


class _Forker:
    """The engine's end of `forker.py`. It serves every thread, and lasts as long as this process."""

    def __init__(self, hash_seed: int) -> None:
        self._lock = threading.Lock()
        self._owner = os.getpid()
        self._scratch_root = Path(tempfile.mkdtemp(prefix="pixelproof-"))
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                interpreter.command("forker", str(self._scratch_root)),
                env=interpreter.environment(hash_seed),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        atexit.register(self._close)

    def usable(self) -> bool:
        # A worker may idle for longer than the system keeps temporary folders.
        if not self._scratch_root.is_dir():
            self._close()
        return self._process.poll() is None

    def fork(self, output: IO[bytes], preload: Sequence[str]) -> Started:
        (their_requests, requests), (replies, their_replies) = _pipe(), _pipe()
        with their_requests, their_replies:
            pid = self._ask({"preload": preload}, their_requests, their_replies, output)

        def end() -> int | None:
            with suppress(ChildProcessError):
                return self._ask({"end": pid})
            return None  # it died with the fork server

        return Started(pid, requests, replies, Path(tempfile.mkdtemp(dir=self._scratch_root)), end)

    def _ask(self, request: object, *files: IO[bytes]) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [json.dumps(request).encode()], [f.fileno() for f in files])
                return int(self._control.recv(64))
            except BaseException as error:
                self._close()  # after an interrupt, the next reply would be this request's
                if isinstance(error, OSError | ValueError):
                    raise ChildProcessError("The process that starts sandboxes has died.") from error
                raise

    def _close(self) -> None:
        if os.getpid() == self._owner:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
            self._control.close()
            self._process.wait()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    with suppress(OSError):  # past the user's quota, it stays small and is merely slower
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 2**20)
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


_forkers: dict[tuple[int, int], _Forker] = {}
_forkers_lock = threading.Lock()
