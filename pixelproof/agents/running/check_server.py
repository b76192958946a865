"""Takes the agent's requests for checks, one at a time, and keeps the record of them."""

import json
import os
import re
import select
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pixelproof.agents.briefing import Briefing
from pixelproof.agents.outcome import CheckRun
from pixelproof.agents.running.checks import Answer, Checks
from pixelproof.agents.running.site import Site
from pixelproof.agents.running.submission import copy_world
from pixelproof.errors import InputError

_LONGEST_REQUEST = 2**16


class _UnwantedError(Exception):
    """The episode is over, or the agent's tool has given up on the check."""


class CheckServer:
    def __init__(self, site: Site, briefing: Briefing, *, trust: bool, log: Callable[[str], None]) -> None:
        self.runs: list[CheckRun] = []
        self._site, self._log = site, log
        self._checks = Checks(briefing, trust=trust, progress=self._go_on, save=self._save)
        self._closed = threading.Event()
        self._images = self._client = 0
        self._began = time.monotonic()

    @contextmanager
    def open(self) -> Iterator[None]:
        # Open for writing too, so that the pipe does not end each time a client leaves.
        pipe = os.open(self._site.requests, os.O_RDWR | os.O_NONBLOCK)
        thread = threading.Thread(target=self._serve, args=(pipe,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._closed.set()
            with suppress(BlockingIOError):
                os.write(pipe, b"\n")
            thread.join()
            os.close(pipe)

    def _serve(self, pipe: int) -> None:
        pending = b""
        while not self._closed.is_set():
            select.select([pipe], [], [], 1)
            with suppress(BlockingIOError):
                pending = pending[-_LONGEST_REQUEST:] + os.read(pipe, _LONGEST_REQUEST)
            *lines, pending = pending.split(b"\n")
            for request in filter(None, map(_request, lines)):
                self._client = request["pid"]
                with suppress(_UnwantedError):
                    self._go_on(0, 0)
                    self._reply(request)

    def _reply(self, request: dict[str, Any]) -> None:
        try:
            answer = self._answer(request)
            text = json.dumps(answer.data) if request.get("json") else answer.text
            exit_code = 0 if answer.passed else 1
        except _UnwantedError:
            raise
        except Exception as error:  # whatever it is, a client is waiting to hear
            text, exit_code = f"Error: {error}", 2
        self._log(f"pixelproof {request.get('command')}\n{text}")
        with suppress(OSError):
            draft = self._site.checks_folder / "draft"
            draft.write_text(json.dumps({"text": text, "exit_code": exit_code}))
            draft.replace(self._site.checks_folder / f"{request['id']}.json")

    def _answer(self, request: dict[str, Any]) -> Answer:
        command = request.get("command")
        if command not in Checks.COMMANDS:
            raise InputError(f"The commands are {', '.join(Checks.COMMANDS)}.")
        folder = self._site.workspace / (request.get("folder") or "submission")
        if not folder.is_relative_to(self._site.workspace):
            raise InputError(f"{folder} is not in your workspace.")
        options = {
            key: request[key] for key in ("seed", "difficulty", "scenes") if type(request.get(key)) is int
        }
        source = copy_world(self._site.workspace, folder.relative_to(self._site.workspace))
        if source is None:
            raise InputError(
                f"{folder} is empty or absent. Write renderer.py, oracle.py and prompts.py there."
            )
        answer: Answer = getattr(self._checks, command)(source, **options)
        if command != "sample":
            seconds = round(time.monotonic() - self._began, 2)
            self.runs.append(CheckRun(seconds, command, source.digest, answer.passed, answer.failed))
        return answer

    def _go_on(self, done: int, total: int) -> None:
        try:
            os.getpgid(self._client)
        except ProcessLookupError:
            raise _UnwantedError from None
        if self._closed.is_set():
            raise _UnwantedError

    def _save(self, png: bytes) -> str:
        self._images += 1
        file = Path(self._site.checks_folder, f"{self._images}.png")
        file.write_bytes(png)
        return str(file)


def _request(line: bytes) -> dict[str, Any] | None:
    """Anything may be written to the pipe."""
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        request: dict[str, Any] = json.loads(line)
        if re.fullmatch("[0-9a-f]{32}", request["id"]) and re.fullmatch(r"\d{1,8}", repr(request["pid"])):
            return request
    return None
