"""OpenCode."""

from pixelproof.agents.adapters.base import PROMPT, Adapter, Event, option
from pixelproof.agents.spec import Agent


class OpenCode(Adapter):
    VARIABLES = {"OPENCODE_DISABLE_AUTOUPDATE": "1"}

    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return [
            *("run", PROMPT, "--format", "json", "--auto", "--pure", "--title", "PixelProof"),
            *option("--model", agent.model),
            *option("--variant", agent.effort),
        ]

    def take(self, event: Event) -> bool:
        return False
