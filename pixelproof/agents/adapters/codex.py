"""OpenAI's Codex."""

import json

from pixelproof.agents.adapters.base import PROMPT, Adapter, Event, option
from pixelproof.agents.spec import Agent


class Codex(Adapter):
    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return [
            *("exec", PROMPT, "--json", "--skip-git-repo-check", "--ignore-user-config"),
            # Its own sandbox cannot start inside ours, which already holds it and all that it runs.
            *("--sandbox", "danger-full-access"),
            *option("--model", agent.model),
            *option("--config", agent.effort and f"model_reasoning_effort={json.dumps(agent.effort)}"),
        ]

    def take(self, event: Event) -> bool:
        return False
