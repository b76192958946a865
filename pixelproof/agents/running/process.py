"""Our hold on a running agent, through its supervisor."""

import json
import os
import selectors
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pixelproof.agents.launch import PACKAGE
from pixelproof.agents.running.site import Site
from pixelproof.engine.sandbox import interpreter
from pixelproof.engine.sandbox.confine import Policy

_START = (
    "import sys; sys.path.append(sys.argv[1]); from pixelproof.agents.running.supervisor import main; main()"
)
_LONGEST_LINE = 2**24  # an event may hold a whole image
_MOST_READS = 64  # more than a pipe holds, so only a process that is still writing is cut off


@dataclass(frozen=True)
class ExitReport:
    ending: Literal["exited", "timed_out", "stopped", "unstarted", "lost"] = "lost"
    exit_code: int | None = None
    seconds: float | None = None
    error: str = ""


class AgentProcess:
    def __init__(
        self,
        command: Sequence[str],
        *,
        site: Site,
        environment: Mapping[str, str],
        policy: Policy | None,
        seconds: float,
    ) -> None:
        reading, writing = os.pipe()
        self._report = os.fdopen(reading, "rb")
        with os.fdopen(writing, "wb"):
            self._warden = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _START, str(PACKAGE.parent)],
                env=interpreter.environment(0),
                cwd="/",
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[writing],
                start_new_session=True,  # so that a signal to our whole group leaves it to clear up
            )
        assert self._warden.stdin and self._warden.stdout and self._warden.stderr
        self._orders, self._outputs = self._warden.stdin, (self._warden.stdout, self._warden.stderr)
        self._selector = selectors.DefaultSelector()
        for stream in (*self._outputs, self._report):
            self._selector.register(stream, selectors.EVENT_READ, bytearray())
        self.report: ExitReport | None = None  # once every process of the agent is dead
        order = {
            "command": command,
            "environment": environment,
            "root": site.root,
            "workspace": site.workspace,
            "policy": policy and {"read": policy.read, "write": policy.write, "hide": policy.hide},
            "seconds": seconds,
            "report": writing,
            "parent": os.getpid(),
        }
        self._send(json.dumps(order, default=str).encode() + b"\n")

    def lines(self, timeout: float) -> Iterator[str]:
        """The whole lines that have come from either stream. With the last of them, `report` is set."""
        report = None
        for _ in range(_MOST_READS):
            ready = self._selector.select(timeout if report is None else 0)
            for key, _ in ready:
                data = os.read(key.fd, 2**16)
                key.data.extend(data)
                if not data:
                    self._selector.unregister(key.fileobj)
                if key.fileobj is not self._report:
                    yield from _take_lines(key.data, everything=not data, fresh=data)
                elif not data:
                    report = ExitReport(**json.loads(key.data or b"{}"))
            if report is None or not ready or not self._selector.get_map():
                break
        self.report = report

    def stop(self) -> None:
        self._send(b"\n")

    def close(self) -> None:
        """Ends the agent if it still runs. The supervisor then removes the site."""
        self.stop()
        for stream in (self._orders, *self._outputs, self._report, self._selector):
            stream.close()
        self._warden.wait()

    def _send(self, data: bytes) -> None:
        with suppress(BrokenPipeError):
            while data:
                data = data[self._orders.write(data) :]


def _take_lines(pending: bytearray, *, everything: bool, fresh: bytes) -> Iterator[str]:
    if everything or len(pending) > _LONGEST_LINE:
        end = len(pending)
    else:
        end = pending.rfind(b"\n") + 1 if b"\n" in fresh else 0
    taken = pending[:end].decode(errors="replace")
    del pending[:end]
    yield from (line.rstrip() for line in taken.split("\n") if line.strip())
