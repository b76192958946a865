"""OpenAI's Codex."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pixelproof.agents.adapters.base import MALFORMED, PROMPT, Adapter, Event, describe_call, option
from pixelproof.agents.spec import Agent

_SETTINGS = ('approval_policy="never"', "analytics.enabled=false", "features.plugins=false")
_SESSION_TAIL = 2**23


class Codex(Adapter):
    _thread = ""

    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        effort = [f"model_reasoning_effort={json.dumps(agent.effort)}"] if agent.effort else []
        return [
            *("exec", PROMPT, "--json", "--skip-git-repo-check", "--ignore-user-config"),
            *("--sandbox", "danger-full-access"),  # our confinement holds it, and all that it runs
            *option("--model", agent.model),
            *(word for setting in (*_SETTINGS, *effort) for word in ("--config", setting)),
        ]

    @classmethod
    def variables(cls, passed: Mapping[str, str]) -> dict[str, str]:
        """`codex exec` sends no key at all if it has only the usual variable."""
        return {"CODEX_API_KEY": passed["OPENAI_API_KEY"]} if "OPENAI_API_KEY" in passed else {}

    def take(self, event: Event) -> None:
        match event["type"]:
            case "thread.started":
                self._thread = str(event["thread_id"])
            case "item.started" if event["item"]["type"] == "command_execution":
                self.refusals.clear()
                self.log("tool", event["item"]["command"])
            case "item.completed":
                self._item(event["item"])
            case "turn.completed":
                self.refusals.clear()
                self._count(event["usage"])
            case "error":
                self.refused(event["message"])
            case "turn.failed" if event["error"]["message"] not in self.refusals:
                self.refused(event["error"]["message"])

    def finish(self, home: Path) -> None:
        """It prints its tokens only after a whole turn, but keeps a running total in its session file."""
        if self.usage.input_tokens is not None or not re.fullmatch(r"[\w-]{1,64}", self._thread):
            return
        with suppress(OSError, *MALFORMED):
            (session,) = home.glob(f".codex/sessions/*/*/*/rollout-*-{self._thread}.jsonl")
            with open(os.open(session, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:  # noqa: PTH123
                file.seek(max(0, session.stat().st_size - _SESSION_TAIL))
                *whole_lines, _ = file.read(_SESSION_TAIL).split(b"\n")
            last = [line for line in whole_lines if b'"total_token_usage"' in line][-1]
            self._count(json.loads(last)["payload"]["info"]["total_token_usage"])

    def _item(self, item: Event) -> None:
        if item["type"] == "error":  # only a warning
            return self.log("output", item["message"])
        self.refusals.clear()
        match item["type"]:
            case "agent_message":
                return self.log("message", item["text"])
            case "reasoning":
                return self.log("thinking", item["text"])
            case "command_execution":
                return self.log("result", item["aggregated_output"])
        details = {key: value for key, value in item.items() if key not in ("id", "type")}
        return self.log("tool", describe_call(item["type"], details))

    def _count(self, usage: Event) -> None:
        self.count(
            inputs=usage["input_tokens"],
            cached=usage.get("cached_input_tokens"),
            outputs=usage["output_tokens"],
        )
