"""The engine's hold on one process of world code: calls, limits, and its end."""

import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pixelproof.engine.sandbox import backends, interpreter, limits, wire
from pixelproof.engine.sandbox.priority import Priority
from pixelproof.engine.sandbox.shared_memory import SharedMemory

# Terminal escapes, and what a database or UTF-8 cannot hold.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_START_SECONDS = 60


class CallError(Exception):
    """World code raised or broke the contract. After a fatal one, its process is of no more use."""

    def __init__(self, message: str, traceback: str = "", *, fatal: bool = False) -> None:
        self.message = UNPRINTABLE.sub("?", message[:1000])
        self.traceback = UNPRINTABLE.sub("?", traceback[-8000:])
        self.fatal = fatal
        super().__init__(self.message)


class Process:
    """One thread makes the calls, while another calls `watch` often."""

    def __init__(
        self, *, confined: bool, hash_seed: int, hide: Sequence[Path], preload: Sequence[str]
    ) -> None:
        self.limits = limits.LIMITS
        self._confined = confined
        self._output = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self.shared_memory = SharedMemory(3 * self.limits.image_pixels, sealed=confined)
        if confined:
            self._child = backends.start_forked(
                hash_seed=hash_seed, output=self._output, slate=self.shared_memory.descriptor, preload=preload
            )
        else:
            self._child = backends.start_plain(hash_seed=hash_seed, output=self._output)
        self._setup: wire.Message | None = {
            "limits": asdict(self.limits),
            "scratch": str(self._child.scratch),
            "shared_memory": self.shared_memory.path or backends.MEMORY_DESCRIPTOR,
            "confine": confined,
            "read": [str(path) for path in interpreter.readable_paths()],
            "hide": [str(path) for path in hide],
        }
        self._priority = Priority(self._child.pid) if confined else None
        self._given_way = 0.0
        self._seconds_saved = self.limits.seconds
        self._deadline: float | None = None
        self._breach = ""
        self._ended = threading.Event()
        self._exit_code: int | None = None
        self._ending = threading.Lock()

    def call(self, name: str, /, **arguments: object) -> Any:
        """What comes back is whatever JSON the world chose to send."""
        if self._setup:
            setup, self._setup = self._setup, None
            try:
                self._exchange(setup, _START_SECONDS)
            except CallError as error:  # no world code has run, so this is the machine's fault
                raise ChildProcessError(
                    f"A world's process could not start. {error} {error.traceback}"
                ) from None
        began = self._clock()
        reply = self._exchange({"call": name, **arguments}, min(self.limits.seconds, self._seconds_saved))
        self._seconds_saved += self.limits.average_seconds - (self._clock() - began)
        if "value" not in reply:
            raise CallError(str(reply.get("error")), str(reply.get("traceback", "")), fatal="fatal" in reply)
        return reply["value"]

    def watch(self) -> None:
        """Ends the process if it has passed a limit, which makes its call raise."""
        deadline = self._deadline
        if self._ended.is_set():
            return
        if self._priority:
            self._given_way += self._priority.seconds_given_way()
        if deadline and self._clock() > deadline:
            self._breach = (
                f"It passed the time limit of {self.limits.seconds:g} s a call "
                f"({self.limits.average_seconds:g} s on average)."
            )
            if sys.platform != "win32":
                self._signal(signal.SIGUSR1)  # it prints where it is, and dies
                self._ended.wait(1)
        if self._breach or self._wrote_too_much():
            self.end()

    def freeze(self, frozen: bool) -> None:
        """Unwatched, it must not run: it could fill the disk, or signal to the other program."""
        if self._confined:
            self._signal(signal.SIGSTOP if frozen else signal.SIGCONT)

    def end(self) -> None:
        with self._ending:
            if not self._ended.is_set():
                self._exit_code = self._child.end()
                self._ended.set()

    def close(self) -> None:
        self.end()
        for stream in (self._child.requests, self._child.replies, self.shared_memory, self._output):
            with suppress(OSError):
                stream.close()
        shutil.rmtree(self._child.scratch, ignore_errors=True)

    def _clock(self) -> float:
        """It stands still while the process gives way to others."""
        return time.monotonic() - self._given_way

    def _signal(self, number: int) -> None:
        with self._ending, suppress(ProcessLookupError):
            if not self._ended.is_set():
                os.kill(self._child.pid, number)

    def _exchange(self, request: wire.Message, seconds: float) -> wire.Message:
        self._output.truncate(0)
        self._output.seek(0)
        self._deadline = self._clock() + seconds
        try:
            wire.send(self._child.requests, request)
            reply = wire.receive(self._child.replies, 4 * self.limits.output)
        except (EOFError, OSError):
            self.end()
            if (code := self._exit_code) is None:
                raise ChildProcessError("The process that starts sandboxes has died.") from None
            ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
            raise CallError(
                self._breach or f"Its process {ending}.", self._last_output(), fatal=True
            ) from None
        except ValueError as error:
            raise CallError(f"Its reply cannot be read: {error}.", fatal=True) from None
        finally:
            self._deadline = None
        if self._breach or self._wrote_too_much():
            raise CallError(self._breach, fatal=True)
        return reply

    def _wrote_too_much(self) -> bool:
        if os.fstat(self._output.fileno()).st_size > self.limits.output:
            self._breach = f"It passed the output limit: it printed over {self.limits.output:,} bytes."
        with suppress(FileNotFoundError), os.scandir(self._child.scratch) as entries:
            size = 0
            for count, entry in enumerate(entries, start=1):
                with suppress(FileNotFoundError):
                    size += entry.stat(follow_symlinks=False).st_size
                if count > self.limits.scratch_files or size > self.limits.scratch:
                    self._breach = "It passed the limit on output and scratch files."
                    break
        return bool(self._breach)

    def _last_output(self) -> str:
        self._output.seek(max(0, os.fstat(self._output.fileno()).st_size - 4000))
        lines = self._output.read(4000).decode(errors="replace").splitlines()
        ours = f'  File "{Path(__file__).parent}'
        return "\n".join(line for line in lines if not line.startswith((ours, "Extension modules:"))).strip()
