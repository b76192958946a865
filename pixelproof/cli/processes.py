"""Starts the web server and the worker, and keeps them running."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

from pixelproof import logs, paths
from pixelproof.apps.jobs import QUEUES
from pixelproof.errors import InputError

_PYTHON = [sys.executable, "-P", "-m"]  # -P: a folder named "review" where the user stands must not hide ours
_GRACE_SECONDS = 5
_WORKER_GRACE_SECONDS = 600  # a worker leaves within seconds by itself, unless it waits for paid calls
_MOST_DEATHS_A_MINUTE = 6
_TICK_SECONDS = 0.5
logger = logging.getLogger(__name__)


def bind(host: str, port: int) -> socket.socket:
    """Takes the port at once, so that a clash is reported before any slow work."""
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family, kind)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port."
        ) from None
    return listener


def web_command(listener: socket.socket, *, processes: int) -> list[str]:
    return [
        *(*_PYTHON, "gunicorn", "pixelproof.wsgi", "--config", "python:pixelproof.cli.web_config"),
        *("--bind", f"fd://{listener.fileno()}", "--workers", str(processes)),
    ]


def worker_command(*, concurrency: int, queue: str = "default") -> list[str]:
    # Threads, because the heavy work of a job runs in sandboxed child processes or on a remote model.
    return [
        *(*_PYTHON, "celery", "--app", "pixelproof.celery", "--quiet", "worker", "--pool", "threads"),
        *("--concurrency", str(concurrency), "--queues", QUEUES[queue], "--loglevel", logs.level()),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]


def supervise(
    commands: Sequence[list[str]],
    *,
    keep_open: Sequence[int] = (),
    started: Callable[[], object] = lambda: None,
) -> None:
    """Runs the commands until a signal comes, and starts again any that ends."""
    # A handler runs between any two steps of this thread, so it must take no lock, as setting an Event would.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: signals.append(number))
    children = [_start(command, keep_open) for command in commands]
    threading.Thread(target=started, daemon=True).start()
    deaths: deque[float] = deque(maxlen=_MOST_DEATHS_A_MINUTE)
    try:
        while not signals:
            time.sleep(_TICK_SECONDS)
            for index, child in enumerate(children):
                if child.poll() is not None and not signals:
                    deaths.append(time.monotonic())
                    if len(deaths) == deaths.maxlen and deaths[-1] - deaths[0] < 60:
                        raise InputError(f"{commands[index][3]} keeps stopping. Its messages are above.")
                    logger.error("%s ended with %s; starting it again.", commands[index][3], child.returncode)
                    children[index] = _start(commands[index], keep_open)
    finally:
        _end(children, hurried=lambda: len(signals) > 1)


def _start(command: list[str], keep_open: Sequence[int]) -> "subprocess.Popen[bytes]":
    from pixelproof.engine.sandbox.confine import die_with_parent

    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,  # Celery says goodbye there, which would break a log of JSON lines
        cwd="/",  # gunicorn and Celery put their folder first on the import path
        env=os.environ | {"PIXELPROOF_HOME": str(paths.home())},
        pass_fds=keep_open,
        process_group=0,  # Ctrl-C reaches us alone, and we end the children in order
        preexec_fn=die_with_parent if sys.platform == "linux" else None,
    )


def _end(children: Sequence["subprocess.Popen[bytes]"], *, hurried: Callable[[], bool]) -> None:
    """A job that is cut short is queued again."""
    started = time.monotonic()
    for child in children:
        child.terminate()
    for child in children:
        grace = _WORKER_GRACE_SECONDS if "celery" in cast(list[str], child.args) else _GRACE_SECONDS
        while child.poll() is None and not hurried() and time.monotonic() < started + grace:
            time.sleep(0.05)
        with suppress(ProcessLookupError, PermissionError):  # it has left nothing behind
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
