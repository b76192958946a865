"""OpenCode."""

import re
from collections.abc import Mapping

from pixelproof.agents.adapters.base import PROMPT, Adapter, Event, describe_call, option
from pixelproof.agents.spec import Agent

_STREAM_ERROR = re.compile(r'^timestamp=\S+ level=ERROR .*?message="stream error".*? error\.error="(.*)"')


class OpenCode(Adapter):
    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return [
            *("run", PROMPT, "--format", "json", "--auto", "--pure", "--thinking"),
            *("--title", "PixelProof"),  # or it pays a model for one
            *("--print-logs", "--log-level", "ERROR"),  # it prints no event while it retries
            *option("--model", agent.model),
            *option("--variant", agent.effort),
        ]

    @classmethod
    def variables(cls, passed: Mapping[str, str]) -> dict[str, str]:
        # Those two tools would download ripgrep into every fresh HOME. The shell has grep and find.
        return {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_PERMISSION": '{"grep": "deny", "glob": "deny"}'}

    def take(self, event: Event) -> None:
        part = event.get("part", {})
        match event["type"]:
            case "text":
                self.log("message", part["text"])
            case "reasoning":
                self.log("thinking", part["text"])
            case "tool_use":
                self.log("tool", describe_call(part["tool"], part["state"]["input"]))
                self.log("result", part["state"].get("output") or part["state"].get("error", ""))
            case "step_finish":
                self.refusals.clear()
                self._count(part["tokens"], part["cost"])
            case "error":
                name, data = event["error"]["name"], event["error"].get("data", {})
                status = f" (status {data['statusCode']})" if "statusCode" in data else ""
                self.refused(f"{name}: {data.get('message', '')}{status}")

    def take_text(self, line: str) -> None:
        if error := _STREAM_ERROR.match(line[:10_000]):
            self.refused(error[1])
        else:
            super().take_text(line)

    def _count(self, tokens: Event, cost: float) -> None:
        self.count(
            inputs=tokens["input"] + tokens["cache"]["read"] + tokens["cache"]["write"],
            cached=tokens["cache"]["read"],
            outputs=tokens["output"] + tokens["reasoning"],
            cost=cost or None,  # it says 0 for a model whose price it does not know
        )
