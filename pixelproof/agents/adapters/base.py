"""What adapters share. The agent can print anything, so no event is trusted to have its usual shape."""

import json
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pixelproof.agents.outcome import Ending, EntryKind, Usage
from pixelproof.agents.spec import Agent

_STATUS = r"(?:status|http|code|error)\W{0,12}"  # or a line number in a traceback would do
_SPENT = rf"""
    (?<!disk\ )quota | usage\ limit | hit\ your\ .{{0,20}}limit | credit\ balance | out\ of\ credits
    | insufficient[ _](?:credit|funds|balance) | billing[ _]error | payment\ required | {_STATUS}402\b"""
_HURRIED = rf"rate[ _-]limit | too\ many\ requests | {_STATUS}429\b"
_REFUSED = rf"""
    unauthori[sz]ed | authentication[ _](?:error|fail|required) | failed\ to\ authenticate
    | (?:invalid|incorrect|missing|no)[ _-](?:x-)?api[ _-]key | api\ key\ is\ (?:missing|invalid|not\ valid)
    | not\ (?:logged|signed)\ in | (?:log|sign)\ ?in\ again | run\ /login | token\ (?:has\ )?expired
    | log\ ?in\ (?:was\ )?(?:refused|failed|required) | {_STATUS}(?:401|403)\b"""
_DOWN = rf"""
    overloaded | service\ unavailable | bad\ gateway | internal\ server\ error
    | connection\ (?:error|refused) | {_STATUS}5\d\d\b"""
_CAUSES: dict[str, Ending] = {
    _SPENT: "quota_exhausted",
    _HURRIED: "quota_exhausted",
    _REFUSED: "login_refused",
    _DOWN: "provider_error",
}


def cause_of(message: str) -> Ending | None:
    return next((cause for signs, cause in _CAUSES.items() if _shows(signs, message)), None)


def will_last(message: str) -> bool:
    """Waiting may get past a rate limit or an outage, but not past these."""
    return _shows(_SPENT, message) or _shows(_REFUSED, message)


def _shows(signs: str, message: str) -> bool:
    return bool(re.search(signs, message[:10_000], re.IGNORECASE | re.VERBOSE))


Event = dict[str, Any]

PROMPT = (
    "Read TASK.md in this folder and carry it out to the end. Nobody can answer questions, so decide for "
    "yourself. Leave the finished world in submission/."
)
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_MOST = 2**31 - 1  # what a database's integer holds
_LASTING_REFUSALS, _ANY_REFUSALS = 3, 15


class Adapter(ABC):
    """An instance reads one episode."""

    def __init__(self, agent: Agent, log: Callable[[EntryKind, str], None]) -> None:
        self.agent, self._log = agent, log
        self.usage = Usage()
        self.refusals: deque[str] = deque(maxlen=_ANY_REFUSALS)  # since the model last answered
        self.last_lines: deque[str] = deque(maxlen=5)  # of those that were not events

    @classmethod
    @abstractmethod
    def arguments(cls, agent: Agent) -> list[str]: ...

    @classmethod
    def variables(cls, passed: Mapping[str, str]) -> dict[str, str]:
        """Settings of the program's own. The campaign's variables override them."""
        return {}

    @abstractmethod
    def take(self, event: Event) -> None:
        """It raises one of MALFORMED for a line that is not an event of this program."""

    def take_text(self, line: str) -> None:
        self.last_lines.append(line)
        self.log("output", line)

    def finish(self, home: Path) -> None:  # noqa: B027 (most have nothing to do)
        """The program has ended, and its HOME is still there."""

    def read(self, line: str) -> None:
        if not line.startswith("{"):
            return self.take_text(line)
        try:
            return self.take(json.loads(line))
        except MALFORMED:
            return self.take_text(line)

    def log(self, kind: EntryKind, text: object) -> None:
        self._log(kind, str(text))

    def refused(self, message: object) -> None:
        self.refusals.append(str(message))
        self.log("error", message)

    @property
    def hopeless(self) -> bool:
        """Some programs retry a wrong key or an empty account for minutes, at the budget's expense."""
        lasting = sum(map(will_last, self.refusals))
        return lasting >= _LASTING_REFUSALS or len(self.refusals) >= _ANY_REFUSALS

    def count(self, *, inputs: Any = None, cached: Any = None, outputs: Any = None, cost: Any = None) -> None:
        self.usage = Usage(
            input_tokens=_add(self.usage.input_tokens, inputs, int),
            cached_tokens=_add(self.usage.cached_tokens, cached, int),
            output_tokens=_add(self.usage.output_tokens, outputs, int),
            cost=_add(self.usage.cost, cost, float),
        )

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
    return "\n".join([tool, *(f"{key}: {value}" for key, value in arguments.items())])


def _add(old: float | None, new: Any, kind: type) -> Any:
    return kind(min((old or 0) + new, _MOST)) if type(new) in (int, float) and 0 <= new <= _MOST else old
