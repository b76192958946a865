"""Shows what the next episode's agent would be given. It runs no agent and no world, and calls no model."""

import shlex
from dataclasses import asdict, dataclass
from typing import Any

from pixelproof.agents.launch import Launch, preview_launch
from pixelproof.agents.workspace import workspace_files
from pixelproof.apps.campaigns.services.briefing import as_text, brief
from pixelproof.apps.campaigns.services.setup import Setup
from pixelproof.apps.evaluations.services.worlds import dry_run_worlds


@dataclass(frozen=True)
class Preview:
    campaign: str
    episode: int
    seconds: float
    files: dict[str, bytes]
    launch: Launch
    calls_owed: int  # to the evaluators, on the starting worlds

    @property
    def given(self) -> list[tuple[str, str | None]]:
        return as_text(self.files)

    @property
    def command(self) -> str:
        return shlex.join(self.launch.command)

    @property
    def warnings(self) -> list[str]:
        owed = (
            f"The starting worlds are evaluated first, in {self.calls_owed:,} calls. "
            "The errors that they show will be added to these files."
        )
        return [*self.launch.problems, *([owed] if self.calls_owed else [])]

    def as_json(self) -> dict[str, Any]:
        return {
            "campaign": self.campaign,
            "episode": self.episode,
            "seconds": self.seconds,
            "task": self.files["TASK.md"].decode(),
            "files": [
                {"path": path, "bytes": len(self.files[path]), "text": text} for path, text in self.given
            ],
            **asdict(self.launch),
            "calls_owed": self.calls_owed,
        }

    def __str__(self) -> str:
        facts = {
            "Files": ", ".join(self.files),
            "Command": self.command,
            "Variables": ", ".join(self.launch.variables),
            "It can read": ", ".join(self.launch.readable),
            "Isolation": self.launch.isolation,
        }
        lines = [f"{name}: {text}" for name, text in facts.items()] + [
            f"Note: {each}" for each in self.warnings
        ]
        return "\n".join([self.files["TASK.md"].decode(), "-" * 80, *lines])


def preview(*, setup: Setup, actor: str) -> Preview:
    briefing = brief(setup=setup, actor=actor)
    return Preview(
        campaign=setup.spec.name,
        episode=briefing.episode,
        seconds=briefing.seconds,
        files=workspace_files(briefing),
        launch=preview_launch(setup.spec.agent),
        calls_owed=sum(dry_run_worlds(versions=setup.starting, evaluator=each).calls for each in setup.panel),
    )
