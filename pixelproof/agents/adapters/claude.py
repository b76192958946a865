"""Anthropic's Claude Code."""

from pixelproof.agents.adapters.base import PROMPT, Adapter, Event, option
from pixelproof.agents.spec import Agent


class Claude(Adapter):
    VARIABLES = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return [
            *("--print", PROMPT, "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            *("--allowedTools", "Bash,Read,Write,Edit,Glob,Grep", "--permission-mode", "dontAsk"),
            *option("--model", agent.model),
            *option("--effort", agent.effort),
        ]

    def take(self, event: Event) -> bool:
        return False
