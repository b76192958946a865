"""Runs Codex, Claude Code and OpenCode, or those named, through whole episodes.

They are installed from npm, and run confined, with an emptied environment, a fresh home and a dummy key. The only
model is a script on loopback. Exits 1 if any episode is not as it should be.
"""

import os
import tempfile
from pathlib import Path
from unittest import mock

import click

from benchmarks.adapters.cases import CASES, faults
from benchmarks.adapters.programs import PROGRAMS, aimed_at, install, installed_version, write_dummy_logins
from benchmarks.adapters.server import serving
from pixelproof.agents.briefing import Briefing
from pixelproof.agents.episode import run_episode
from pixelproof.agents.outcome import Activity

_SECONDS = 240
_SETTLING_SECONDS = 5


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1, type=click.Choice(list(PROGRAMS)))
@click.option("--case", "cases", multiple=True, type=click.Choice(list(CASES)), help="Default: all.")
@click.option("--folder", type=click.Path(path_type=Path), help="Keep the programs here between runs.")
@click.option("--latest", is_flag=True, help="Try the newest versions, not the tested ones.")
def main(kinds: tuple[str, ...], cases: tuple[str, ...], folder: Path | None, latest: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        programs, private = (folder or Path(scratch, "npm")).resolve(), Path(scratch, "private.txt")
        private.write_text("A file of the user's.\n")
        write_dummy_logins(private.parent)
        install(programs, latest=latest)
        passed = [
            _run(kind, case, programs, private) for kind in kinds or PROGRAMS for case in cases or CASES
        ]
    click.echo(f"\n{sum(passed)} of {len(passed)} episodes were as they should be.")
    raise SystemExit(int(not all(passed)))


def _run(kind: str, name: str, folder: Path, private: Path) -> bool:
    program, case = PROGRAMS[kind], CASES[name]
    asleep: list[float] = []  # the times at which the last command was under way

    def watch(activity: Activity) -> None:
        if case.ending == "stopped" and model.answered == len(model.turns):
            asleep.append(activity.seconds)

    with serving(case.turns(program, private)) as model:
        agent, variables = aimed_at(model.url, kind, folder, by_file=case.by_file)
        # So that ~ is never the real home, with its real logins.
        with mock.patch.dict(os.environ, variables, HOME=str(private.parent)):
            outcome = run_episode(
                agent=agent,
                briefing=Briefing(profile=None, episode=1, seconds=_SECONDS),
                on_activity=watch,
                should_stop=lambda: bool(asleep) and asleep[-1] - asleep[0] > _SETTLING_SECONDS,
            )
    found = faults(case, outcome, model)
    version, seconds = installed_version(folder, program), outcome.activity.seconds
    click.echo(
        f"{kind:9} {version:9} {name:7} {outcome.ending:16} {seconds:5.1f} s  {'FAIL' if found else 'pass'}"
    )
    if found:
        click.echo(
            "".join(f"    Expected: {expected}\n" for expected in found) + f"    {outcome.activity.usage}"
        )
        for entry in outcome.activity.transcript:
            click.echo(f"    {entry.seconds:5.1f} {entry.kind:8} {entry.text!r:.300}")
    return not found


if __name__ == "__main__":
    main()
