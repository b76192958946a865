"""What a campaign file says, once it has been checked. `campaign_file` makes these."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from pixelproof.agents.profiles import Profile
from pixelproof.agents.program import script_index

Steering = Literal["profile", "spatial", "feedback"]
AgentKind = Literal["command", "codex", "claude", "opencode"]


@dataclass(frozen=True)
class Agent:
    kind: AgentKind
    command: tuple[str, ...]  # the program and its first arguments; an adapter adds its own
    model: str = ""
    effort: str = ""
    args: tuple[str, ...] = ()  # after the adapter's
    env: tuple[str, ...] = ()  # names of variables, never their values
    read: tuple[str, ...] = ()  # absolute paths, or ones that start with ~
    input_price: float | None = None  # US dollars a million tokens, for a program that reports no cost
    cached_price: float | None = None
    output_price: float | None = None

    @property
    def label(self) -> str:
        """Such as `codex gpt-5 (high)`: what tables group campaigns by."""
        program: str = self.kind
        if self.kind == "command":  # a script says more than its interpreter
            program = self.command[script_index(self.command) or 0].rpartition("/")[2]
        return " ".join(filter(None, [program, self.model, self.effort and f"({self.effort})"]))[:200]


@dataclass(frozen=True)
class CampaignSpec:
    name: str
    agent: Agent
    steering: Steering = "profile"
    profile: Profile | None = None  # only spatial and feedback steering can do without
    experiment: str = ""
    agent_seconds: float = 21600
    episode_seconds: float = 1200
    max_episodes: int | None = None
    starting_worlds: tuple[str, ...] = ()  # ids, or the absolute paths of folders
    evaluators: tuple[str, ...] = ()  # names
    cost_cap: float | None = None  # US dollars, on the evaluators
    reviewer_notes: bool = False  # whether the agent, and so its provider, reads them

    def to_dict(self) -> dict[str, Any]:
        """JSON that `parse_campaign` reads back. It holds the whole profile, so no file is needed again."""
        return asdict(self, dict_factory=_plain)


def _plain(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    given = ((key, value) for key, value in pairs if value not in (None, "", ()))
    return {key: list(value) if isinstance(value, tuple) else value for key, value in given}
