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

from pixelproof.engine.sandbox import confine, interpreter, landlock, priority

NO_ISOLATION = "none"
MEMORY_DESCRIPTOR = 3  # in a forked process
USUAL_HASH_SEED = 1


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
        process_group=0,
    )
    assert process.stdin and process.stdout

    scratch = Path(tempfile.mkdtemp(prefix="pixelproof-"))

    def end() -> int:
        process.kill()
        return process.wait()

    return Started(process.pid, process.stdin, process.stdout, scratch, end)


def start_forked(*, hash_seed: int, output: IO[bytes], slate: int, preload: Sequence[str]) -> Started:
    with _forkers_lock:  # or another thread could find the fork server idle, and stop it
        return _forker(hash_seed, preload).fork(output, slate, preload)


def stop_idle_forkers() -> None:
    """Ends this process's fork servers that have no children. The next world to run starts another."""
    with _forkers_lock:
        for key, forker in list(_forkers.items()):
            if key[0] == os.getpid() and not forker.children:
                _forkers.pop(key).close()


def warm_up(preload: Sequence[str] = ("numpy", "PIL.ImageDraw")) -> None:
    """Starts the usual fork server and does not wait for it, so that its imports run beside the caller's."""
    if isolation() != NO_ISOLATION:
        _forker(USUAL_HASH_SEED, preload)


def _forker(hash_seed: int, preload: Sequence[str]) -> "_Forker":
    with _forkers_lock:
        key = (os.getpid(), hash_seed)
        if key not in _forkers or not _forkers[key].usable():
            _forkers[key] = _Forker(hash_seed, preload)
        return _forkers[key]


class _Forker:
    """The engine's end of `forker.py`. It serves every thread, and lasts as long as this process or until stopped."""

    def __init__(self, hash_seed: int, preload: Sequence[str]) -> None:
        self._lock = threading.Lock()
        self._owner = os.getpid()
        self.children: set[int] = set()
        self._scratch_root = Path(tempfile.mkdtemp(prefix="pixelproof-"))
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                interpreter.command("forker", str(self._scratch_root), *preload),
                env=interpreter.environment(hash_seed),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the engine, which then ends its processes
            )
        if priority.BACKGROUND.is_set():
            priority.lower_session(self._process.pid)
        atexit.register(self.close)

    def usable(self) -> bool:
        # A worker may idle for longer than the system keeps temporary folders.
        if not self._scratch_root.is_dir():
            self.close()
        return self._process.poll() is None

    def fork(self, output: IO[bytes], slate: int, preload: Sequence[str]) -> Started:
        (their_requests, requests), (replies, their_replies) = _pipe(), _pipe()
        with their_requests, their_replies:
            files = (their_requests.fileno(), their_replies.fileno(), output.fileno(), slate)
            pid = self._ask({"preload": preload}, *files)
        self.children.add(pid)

        def end() -> int | None:
            try:
                return self._ask({"end": pid})
            except ChildProcessError:
                return None  # it died with the fork server
            finally:
                self.children.discard(pid)

        return Started(pid, requests, replies, Path(tempfile.mkdtemp(dir=self._scratch_root)), end)

    def _ask(self, request: object, *descriptors: int) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
                return int(self._control.recv(64))
            except BaseException as error:
                self.close()  # after an interrupt, the next reply would be this request's
                if isinstance(error, OSError | ValueError):
                    raise ChildProcessError("The process that starts sandboxes has died.") from error
                raise

    def close(self) -> None:
        atexit.unregister(self.close)
        if os.getpid() == self._owner:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
            self._control.close()
            self._process.wait()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


_forkers: dict[tuple[int, int], _Forker] = {}
_forkers_lock = threading.RLock()


def _renew_lock() -> None:
    """A fork, such as a DataLoader's worker, may be made while another thread holds it."""
    global _forkers_lock
    _forkers_lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)
