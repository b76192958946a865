"""Gathers what the next episode's agent is told, and previews it without running an agent, a world or a model."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pixelproof.agents import rules
from pixelproof.agents.briefing import Briefing, KnownWorld
from pixelproof.agents.launch import Launch, preview_launch
from pixelproof.agents.spatial import Pair, next_pair
from pixelproof.agents.workspace import workspace_files
from pixelproof.apps.campaigns.models import Dossier, Episode
from pixelproof.apps.campaigns.services import feedback, history, human_feedback
from pixelproof.apps.campaigns.services.setup import Setup
from pixelproof.apps.catalog.models import Example, Failure, Pattern, Replay, WorldVersion
from pixelproof.apps.catalog.services.worlds import source_of
from pixelproof.apps.evaluations.services.worlds import dry_run_worlds
from pixelproof.engine.fingerprint import Fingerprint

_REVIEWED_ELSEWHERE = 10


def as_text(files: dict[str, bytes]) -> list[tuple[str, str | None]]:
    """Each path, with the text of those that are written for the agent to read."""
    return [(path, data.decode() if path.endswith(".md") else None) for path, data in files.items()]


def brief(*, setup: Setup, actor: str) -> Briefing:
    spec, episodes = setup.spec, list(history.episodes_of(setup.loop))
    accepted = [episode.version_id for episode in episodes if episode.version_id]
    starting = [version.pk for version in setup.starting]
    human_feedback.refresh_audits(versions=accepted + starting)
    elsewhere = human_feedback.criticised_versions(
        profile=spec.profile.id if spec.profile else "", besides=accepted + starting, most=_REVIEWED_ELSEWHERE
    )
    human_feedback.record_looks(versions=accepted + starting + elsewhere, actor=actor)
    known = _known_worlds(accepted + starting + elsewhere, reviewer_notes=spec.reviewer_notes)
    if setup.panel:
        for pk, (hard, errors) in feedback.verdicts(versions=accepted + starting, panel=setup.panel).items():
            known[pk] = known[pk] if known[pk].suspect else replace(known[pk], hard=hard, errors=errors)
    refused = [episode for episode in episodes if episode.result in Episode.REJECTIONS]
    return Briefing(
        profile=spec.profile,
        episode=len(episodes) + 1,
        seconds=rules.episode_limit(spec, history.pasts(episodes)),
        accepted=tuple(known[pk] for pk in accepted),
        starting=tuple(known[pk] for pk in starting),
        reviewed=tuple(replace(known[pk], source=None) for pk in elsewhere),
        last_failure=refused[-1].dossier.report if refused else "",
        pattern=next_pair(history.attempts(episodes)) if spec.steering == "spatial" else None,
        seek_hard=spec.steering == "feedback",
    )


def _known_worlds(keys: Sequence[int], *, reviewer_notes: bool) -> dict[int, KnownWorld]:
    asked = dict(Example.objects.filter(version__in=keys, position=0).values_list("version", "questions"))
    dossiers = Dossier.objects.filter(episode__version__in=keys)
    prints = {
        pk: Fingerprint(tuple(stored["questions"]), tuple(stored["images"]))
        for pk, stored in dossiers.values_list("episode__version", "fingerprint")
        if stored
    }
    patterns = Pattern.objects.filter(version__in=keys).exclude(extent="")
    pairs = {pattern.version_id: Pair(pattern.extent, pattern.shape) for pattern in patterns}
    remarks, doubts = (
        human_feedback.remarks(versions=keys, reviewer_notes=reviewer_notes),
        _failed_replays(keys) | human_feedback.doubts(versions=keys),
    )
    return {
        pk: KnownWorld(
            id=version.world.slug,
            title=version.world.title,
            questions=tuple(question["text"] for question in asked.get(pk, ())),
            source=source_of(version),
            fingerprint=prints.get(pk),
            pattern=pairs.get(pk),
            remarks=remarks.get(pk, ()),
            suspect=doubts.get(pk, ""),
        )
        for pk, version in WorldVersion.objects.select_related("world").in_bulk(keys).items()
    }


def _failed_replays(keys: Sequence[int]) -> dict[int | None, str]:
    """Such a world has wrong labels too, so errors on it show no difficulty either."""
    failures = Failure.objects.filter(replay__in=Replay.objects.failed().filter(version__in=keys)).order_by(
        "-pk"
    )
    rows = failures.values_list("replay__version", "message")
    return {version: f"It failed its replay on fresh scenes. {message}" for version, message in rows}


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
