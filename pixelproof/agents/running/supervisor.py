"""Runs the agent's program, and sees that none of its processes outlives the episode or PixelProof.

There are two wardens, one the child of the other, so that either can be killed. Each adopts every orphan
beneath it, so no process escapes by forking twice or by starting a session of its own. Standard input brings
the order; anything more on it, or its end, ends the episode.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pixelproof.engine.sandbox import libc
from pixelproof.engine.sandbox.confine import Policy, confine, die_with_parent

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.05
_LINUX = sys.platform == "linux"


def main() -> None:
    # Unbuffered, or a request to stop could be read along with the order and never be seen.
    order = json.loads(os.fdopen(0, "rb", buffering=0, closefd=False).readline())
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)  # unlike SIG_IGN, a handler is not inherited by the agent
    outer = os.getpid()
    _adopt_orphans()
    if (inner := os.fork()) == 0:
        _adopt_orphans()
        report = _run(order, watched=outer)
        with suppress(OSError):
            os.write(order["report"], json.dumps(report).encode())
        os._exit(0)
    while not os.waitpid(inner, os.WNOHANG)[0] and os.getppid() == order["parent"]:
        time.sleep(_POLL_SECONDS / 5)
    _sweep()
    for descriptor in (1, 2, order["report"]):
        os.close(descriptor)
    # A fork of the parent may hold the pipe open after the parent has died.
    while os.getppid() == order["parent"] and (not _has_input() or os.read(0, 64)):
        pass
    remove(Path(order["root"]))


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # it is very deep, or holds a folder that was made without rights
        script = 'chmod -R u+rwx "$0"; rm -rf "$0"'
        subprocess.run(["/bin/sh", "-c", script, folder], env={"PATH": os.defpath}, capture_output=True)


def _run(order: dict[str, Any], *, watched: int) -> dict[str, Any]:
    def enter() -> None:
        if _LINUX:
            die_with_parent()
        if paths := order["policy"]:
            policy: dict[str, Any] = {key: tuple(map(Path, each)) for key, each in paths.items()}
            confine(Policy(**policy, programs=True, network=True))

    began = time.monotonic()
    try:
        agent = subprocess.Popen(
            order["command"],
            cwd=order["workspace"],
            env=order["environment"],
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=enter,
        )
    except OSError as error:
        return {"ending": "unstarted", "error": error.strerror}
    ending = "exited"
    while agent.poll() is None:
        if time.monotonic() - began >= order["seconds"]:
            ending = "timed_out"
            break
        if _has_input() or os.getppid() != watched:
            ending = "stopped"
            break
    seconds = min(time.monotonic() - began, order["seconds"])
    if agent.returncode is None or not _LINUX:
        with suppress(OSError):
            os.killpg(agent.pid, signal.SIGKILL)
    _sweep()
    return {"ending": ending, "exit_code": agent.returncode, "seconds": seconds}


def _has_input() -> bool:
    return bool(select.select([0], [], [], _POLL_SECONDS)[0])


def _adopt_orphans() -> None:
    if _LINUX:
        libc.call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _sweep() -> None:
    """Kills a generation at a time. A child's id is ours until we reap it, so no stranger is ever hit."""
    with suppress(ChildProcessError):
        while True:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            for child in _children():
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            time.sleep(0.002)


def _children() -> list[int]:
    found = []
    for process in Path("/proc").iterdir() if _LINUX else ():
        with suppress(OSError, IndexError, ValueError):
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(process.name))
    return found
