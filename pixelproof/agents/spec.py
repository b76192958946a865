"""What a campaign file says. `campaign_file` reads and checks one, and the admin's form comes from here."""

from dataclasses import asdict
from typing import Any, Literal

from pixelproof.agents.profiles import Profile
from pixelproof.agents.program import script_index
from pixelproof.params import Params, option, required

Steering = Literal["profile", "spatial", "feedback"]
AgentKind = Literal["command", "codex", "claude", "opencode"]


_PRICE = "US dollars for a million tokens, if the program reports no cost."
FURTHER = "Further settings of the agent"


class Agent(Params):
    section = "Agent"

    kind: AgentKind = required(  # type: ignore[misc]  # the file's word; an agent is no job
        label="Program",
        choices={"codex": "Codex", "claude": "Claude Code", "opencode": "OpenCode", "command": "Any command"},
    )
    model: str = option("")
    effort: str = option("", label="Reasoning effort")
    # The program and its first arguments. An adapter adds its own, and `args` come after those.
    command: tuple[str, ...] = option(
        (), "On the worker. For the three known programs, leave it empty to use PATH."
    )
    env: tuple[str, ...] = option(
        (), "The worker's variables that the agent gets: names, never values.", label="Variables"
    )
    read: tuple[str, ...] = option(
        (), "Such as a login file. It can read no other file of yours.", label="Readable paths"
    )
    args: tuple[str, ...] = option((), label="Further arguments", section=FURTHER)
    input_price: float | None = option(None, _PRICE, section=FURTHER)
    cached_price: float | None = option(None, section=FURTHER)
    output_price: float | None = option(None, section=FURTHER)

    @property
    def label(self) -> str:
        """Such as `codex gpt-5 (high)`: what tables group campaigns by."""
        program: str = self.kind
        if self.kind == "command":  # a script says more than its interpreter
            program = self.command[script_index(self.command) or 0].rpartition("/")[2]
        return " ".join(filter(None, [program, self.model, self.effort and f"({self.effort})"]))[:200]


class CampaignSpec(Params):
    section = "Campaign"

    name: str = required()
    steering: Steering = option(
        "profile",
        choices={
            "profile": "By a profile",
            "spatial": "By spatial patterns",
            "feedback": "By model feedback",
        },
    )
    profile: Profile | None = option(None, "Only steering by a profile needs one.")
    experiment: str = option("", "Studies group by it. By default, the kind of steering.")
    reviewer_notes: bool = option(
        False, "The agent's provider then reads them.", label="Pass on reviewers' notes"
    )
    agent: Agent
    agent_seconds: float = option(21600, label="Budget in seconds", section="Limits")
    episode_seconds: float = option(1200, label="Seconds for an episode", section="Limits")
    max_episodes: int | None = option(None, label="Most episodes", section="Limits")
    starting_worlds: tuple[str, ...] = option(
        (),
        "Their ids. By default, up to ten that the evaluators are known to find hard.",
        section="Model feedback",
    )
    evaluators: tuple[str, ...] = option((), "Three, or none for the usual panel.", section="Model feedback")
    cost_cap: float | None = option(None, "US dollars, for the evaluators.", section="Model feedback")

    def to_dict(self) -> dict[str, Any]:
        """JSON that `parse_campaign` reads back. It holds the whole profile, so no file is needed again."""
        return asdict(self, dict_factory=_plain)


def _plain(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    given = ((key, value) for key, value in pairs if value not in (None, "", ()))
    return {key: list(value) if isinstance(value, tuple) else value for key, value in given}
