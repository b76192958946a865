"""What adapters share. The agent can print anything, so no event is trusted to have its usual shape."""

import json
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from pixelproof.agents.outcome import EntryKind, Usage
from pixelproof.agents.spec import Agent

Event = dict[str, Any]

PROMPT = (
    "Read TASK.md in this folder and carry it out to the end. Nobody can answer questions, so decide for "
    "yourself. Leave the finished world in submission/."
)
_MOST = 2**31 - 1  # what a database's integer holds


class Adapter(ABC):
    """An instance reads one episode."""

    VARIABLES: ClassVar[dict[str, str]] = {}  # switches of the program's own

    def __init__(self, agent: Agent, log: Callable[[EntryKind, str], None]) -> None:
        self.agent, self.log = agent, log
        self.usage = Usage()
        self.failure = ""  # the provider's last error, unless the agent got past it
        self.hopeless = False  # the program would go on retrying, and spend the budget on it
        self.last_lines: deque[str] = deque(maxlen=5)  # of those that were not events

    @classmethod
    @abstractmethod
    def arguments(cls, agent: Agent) -> list[str]: ...

    @abstractmethod
    def take(self, event: Event) -> bool:
        """False if it is not an event of this program."""

    def read(self, line: str) -> None:
        try:
            if line.startswith("{") and self.take(json.loads(line)):
                return
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass
        self.last_lines.append(line)
        self.log("output", line)

    def count(self, *, inputs: object, cached: object, outputs: object, cost: object = None) -> None:
        """Adds to the usage."""
        so_far = self.usage
        tokens = [
            _add(old, new)
            for old, new in zip(
                (so_far.input_tokens, so_far.cached_tokens, so_far.output_tokens),
                (inputs, cached, outputs),
                strict=True,
            )
        ]
        whole = [None if each is None else int(each) for each in tokens]
        self.usage = Usage(whole[0], whole[1], whole[2], _add(so_far.cost, cost))

    def priced_usage(self) -> Usage:
        """The campaign's prices come before the program's own estimate."""
        usage, agent = self.usage, self.agent
        if agent.input_price is None or agent.output_price is None or usage.input_tokens is None:
            return usage
        cached = min(usage.cached_tokens or 0, usage.input_tokens)
        cost = (
            (usage.input_tokens - cached) * agent.input_price
            + cached * (agent.input_price if agent.cached_price is None else agent.cached_price)
            + (usage.output_tokens or 0) * agent.output_price
        )
        return replace(usage, cost=cost / 1e6)


def option(flag: str, value: str) -> list[str]:
    return [flag, value] if value else []


def describe_call(tool: str, arguments: Event) -> str:
    """A tool call, with code left as code."""
    values = (each if isinstance(each, str) else json.dumps(each) for each in arguments.values())
    return "\n".join([tool, *(f"{key}: {value}" for key, value in zip(arguments, values, strict=True))])


def _add(old: float | None, new: Any) -> float | None:
    return min((old or 0) + new, _MOST) if type(new) in (int, float) and 0 <= new <= _MOST else old
