"""Anthropic's Claude Code."""

from collections.abc import Mapping

from pixelproof.agents.adapters.base import PROMPT, Adapter, Event, describe_call, option
from pixelproof.agents.outcome import Usage
from pixelproof.agents.spec import Agent

_TOOLS = "Bash,Read,Write,Edit,Glob,Grep"


class Claude(Adapter):
    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return [
            *("--print", PROMPT, "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            "--include-partial-messages",  # or an episode that is cut short would report no output tokens
            *("--tools", _TOOLS, "--allowedTools", _TOOLS, "--permission-mode", "dontAsk"),
            *option("--model", agent.model),
            *option("--effort", agent.effort),
        ]

    @classmethod
    def variables(cls, passed: Mapping[str, str]) -> dict[str, str]:
        return {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def take(self, event: Event) -> None:
        match event["type"]:
            case "system" if event["subtype"] == "api_retry":
                self.refused(f"{event['error']} (status {event['error_status']})")
            case "stream_event":
                self._stream(event["event"])
            case "assistant" if event.get("error"):
                self.refused(f"{_text(event['message']['content'])} ({event['error']})")
            case "assistant" | "user":
                for block in event["message"]["content"]:
                    self._block(block)
            case "result":
                self._result(event)

    def _stream(self, event: Event) -> None:
        if event["type"] == "message_start":
            self.refusals.clear()
            usage = event["message"]["usage"]
            cached = usage.get("cache_read_input_tokens") or 0
            written = usage.get("cache_creation_input_tokens") or 0
            self.count(inputs=usage["input_tokens"] + cached + written, cached=cached)
        elif event["type"] == "message_delta":
            self.count(outputs=event["usage"]["output_tokens"])

    def _block(self, block: Event) -> None:
        match block["type"]:
            case "text":
                self.log("message", block["text"])
            case "thinking":
                self.log("thinking", block["thinking"])
            case "tool_use":
                self.log("tool", describe_call(block["name"], block["input"]))
            case "tool_result":
                self.log("result", _text(block["content"]))

    def _result(self, event: Event) -> None:
        if not event["is_error"]:
            self.refusals.clear()
        elif not self.refusals:
            self.take_text(str(event.get("result") or event.get("errors") or event["subtype"]))
        # Its own totals also cover the calls that it does not stream.
        if models := event["modelUsage"].values():
            self.usage = Usage()
        for model in models:
            cached = model["cacheReadInputTokens"]
            inputs = model["inputTokens"] + cached + model["cacheCreationInputTokens"]
            self.count(inputs=inputs, cached=cached, outputs=model["outputTokens"], cost=model["costUSD"])


def _text(content: str | list[Event]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", f"[{part['type']}]") for part in content)
