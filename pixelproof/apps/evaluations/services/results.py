"""What a run of an evaluator tells its caller."""

from dataclasses import asdict, dataclass
from typing import Any

from pixelproof.apps.evaluations.services.tally import Tally
from pixelproof.vlm.calls import OUTAGE, Spending


@dataclass(frozen=True)
class Evaluation:
    """Where an evaluator stands on the chosen instances, earlier runs included, and what this run spent."""

    evaluator: str
    instances: int
    tally: Tally
    spending: Spending
    last_error: str = ""

    @property
    def got_through(self) -> bool:
        """False if failures ended the run, or were all that it had."""
        return self.spending.stop_reason != OUTAGE and not 0 < self.tally.failed == self.tally.responses

    def as_json(self) -> dict[str, Any]:
        tally = self.tally
        return {
            "evaluator": self.evaluator,
            "instances": self.instances,
            **asdict(tally),
            "not_asked": self.instances - tally.responses,
            "accuracy": tally.correct / tally.scored if tally.scored else None,
            "accuracy_unparseable_wrong": tally.correct / tally.answered if tally.answered else None,
            "calls": self.spending.calls,
            "cost": round(self.spending.cost, 8),
            "stop_reason": self.spending.stop_reason or None,
            "last_error": self.last_error or None,
        }

    def __str__(self) -> str:
        tally, spending = self.tally, self.spending
        lines = [
            f"{self.evaluator} on {self.instances:,} instances: {tally.correct:,} correct of "
            f"{tally.scored:,} scored, {tally.unparseable:,} unparseable, "
            f"{tally.refused:,} refused, {tally.failed:,} failed."
        ]
        if tally.scored:
            lines.append(
                f"Accuracy: {tally.correct / tally.scored:.1%} over scored responses only, "
                f"{tally.correct / tally.answered:.1%} with unparseable ones counted wrong."
            )
        if spending.calls:
            lines.append(
                f"Calls: {spending.calls:,}" + (f", ${spending.cost:.4f}." if spending.cost else ".")
            )
        if spending.stop_reason:
            lines.append(f"Stopped early: {spending.stop_reason}. Run it again to go on.")
        if self.last_error:
            lines.append(f"The last failure: {self.last_error[:300]}")
        return "\n".join(lines)


@dataclass(frozen=True)
class DryRun:
    evaluator: str
    instances: int
    calls: int
    cost_per_call: float | None  # the mean of the evaluator's earlier calls, where they had a cost

    @property
    def estimated_cost(self) -> float | None:
        return None if self.cost_per_call is None else self.cost_per_call * self.calls

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"estimated_cost": self.estimated_cost}

    def __str__(self) -> str:
        cost = "" if self.estimated_cost is None else f", about ${self.estimated_cost:.2f}"
        return f"{self.evaluator} on {self.instances:,} instances would make {self.calls:,} calls{cost}."
