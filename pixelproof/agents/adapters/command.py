"""Any program. It may print lines of `{"usage": {"input_tokens": 1, "output_tokens": 2, "cost": 0.3}}`."""

from pixelproof.agents.adapters.base import Adapter, Event
from pixelproof.agents.spec import Agent


class Command(Adapter):
    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return []

    def take(self, event: Event) -> bool:
        usage = event["usage"]
        self.count(
            inputs=usage.get("input_tokens"),
            cached=usage.get("cached_tokens"),
            outputs=usage.get("output_tokens"),
            cost=usage.get("cost"),
        )
        return len(event) == 1
