"""Runs one episode: a fresh agent in a fresh workspace, confined, until it ends or its time does."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from pixelproof.agents import launch
from pixelproof.agents.adapters import ADAPTERS
from pixelproof.agents.adapters.base import Adapter
from pixelproof.agents.briefing import Briefing
from pixelproof.agents.outcome import Activity, Outcome, Usage
from pixelproof.agents.program import MissingProgramError, find_program
from pixelproof.agents.running.check_server import CheckServer
from pixelproof.agents.running.endings import name_ending
from pixelproof.agents.running.process import AgentProcess, ExitReport
from pixelproof.agents.running.secrets import Secrets
from pixelproof.agents.running.site import Site
from pixelproof.agents.running.submission import copy_world
from pixelproof.agents.running.supervisor import remove
from pixelproof.agents.running.transcript import Transcript
from pixelproof.agents.spec import Agent
from pixelproof.agents.workspace import workspace_files
from pixelproof.engine.results import UntrustedWorldError
from pixelproof.engine.sandbox.backends import NO_ISOLATION, isolation
from pixelproof.errors import InputError

_TICK_SECONDS = 0.5


def require_isolation(*, trust: bool) -> None:
    if os.name != "posix":
        raise InputError("Campaigns need Linux or macOS. On Windows, use WSL 2.")
    if isolation() == NO_ISOLATION and not trust:
        raise UntrustedWorldError(
            "There is no sandbox here (it needs Linux 5.13 with Landlock), so the agent could read and change "
            "all your files. Pass --trust to run it and its worlds with your own rights."
        )


def run_episode(
    *,
    agent: Agent,
    briefing: Briefing,
    trust: bool = False,
    should_stop: Callable[[], bool] = lambda: False,
    on_activity: Callable[[Activity], None] = lambda activity: None,
) -> Outcome:
    """The callbacks run in the caller's thread, twice a second. If one raises, the agent is ended first."""
    require_isolation(trust=trust)
    try:
        program = find_program(agent.command)
    except MissingProgramError as error:
        return Outcome("missing_program", str(error), Activity(0, (), Usage(), ()), None, "", isolation())
    passed, named = launch.passed_variables(agent), launch.named_paths(agent)
    secrets = Secrets(passed, named)
    with ExitStack() as stack:
        site = Site(Path(tempfile.mkdtemp(prefix="pixelproof-episode-")).resolve())
        stack.callback(remove, site.root)
        site.furnish(workspace_files(briefing), program.interpreters)
        site.link_into_home(named)
        transcript = Transcript(secrets)
        for absence in launch.absences(agent):
            transcript.add("note", absence)
        adapter = ADAPTERS[agent.kind](agent, transcript.add)
        check_server = CheckServer(site, briefing, trust=trust, log=partial(transcript.add, "check"))
        policy = launch.policy(agent, program, read=site.root, write=(site.workspace, site.requests))

        def activity(seconds: float) -> Activity:
            return Activity(
                seconds, tuple(transcript.entries), adapter.priced_usage(), tuple(check_server.runs)
            )

        def go_on() -> bool:
            on_activity(activity(min(transcript.seconds, briefing.seconds)))
            return not should_stop()

        with check_server.open():
            process = AgentProcess(
                launch.command_line(agent, program),
                site=site,
                environment=site.environment(adapter.variables(passed) | passed),
                policy=None if isolation() == NO_ISOLATION else policy,
                seconds=briefing.seconds,
            )
            stack.enter_context(closing(process))
            report = _follow(process, adapter, go_on)
        adapter.finish(site.home)
        transcript.close()
        try:
            submission, unreadable = copy_world(site.workspace, Path("submission"), secrets.mask_source), ""
        except InputError as error:
            submission, unreadable = None, transcript.clean(str(error), 1000)
    ending, detail = name_ending(report, adapter, launch.absences(agent))
    return Outcome(
        ending=ending,
        detail=transcript.clean(detail, 1000),
        activity=activity(
            min(transcript.seconds, briefing.seconds) if report.seconds is None else report.seconds
        ),
        submission=submission,
        unreadable=unreadable,
        isolation=isolation(),
        gaps=launch.gaps(),
    )


def _follow(process: AgentProcess, adapter: Adapter, go_on: Callable[[], bool]) -> ExitReport:
    next_tick = 0.0
    while process.report is None:
        if time.monotonic() >= next_tick:
            if not go_on() or adapter.hopeless:
                process.stop()
            next_tick = time.monotonic() + _TICK_SECONDS
        for line in process.lines(_TICK_SECONDS):
            adapter.read(line)
    return process.report
