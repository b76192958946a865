"""Any program. It may print lines of `{"usage": {"input_tokens": 1, "output_tokens": 2, "cost": 0.3}}`."""

import json

from pixelproof.agents.adapters.base import Adapter, Event
from pixelproof.agents.spec import Agent


class Command(Adapter):
    @classmethod
    def arguments(cls, agent: Agent) -> list[str]:
        return []

    def take(self, event: Event) -> None:
        usage = event["usage"]
        self.count(
            inputs=usage.get("input_tokens"),
            cached=usage.get("cached_tokens"),
            outputs=usage.get("output_tokens"),
            cost=usage.get("cost"),
        )
        if len(event) > 1:
            self.log("output", json.dumps(event, ensure_ascii=False))
