"""Counts of responses, the rules for accuracy, and what a run tells its caller."""

from dataclasses import asdict, dataclass, field
from typing import Any

from pixelproof.answers.metrics import Metric
from pixelproof.markup import counted
from pixelproof.stats.headline import Headline
from pixelproof.vlm.calls import OUTAGE, Spending
from pixelproof.vlm.replies import Status

ANSWERED = (Status.SCORED, Status.UNPARSEABLE)
RULES = {
    "accuracy_all_replies": "Over all replies",
    "accuracy_unparseable_wrong": "Without refused and cut-off ones",
    "accuracy": "Over scored responses only",
}


def score_name(metric: str, headline: Headline) -> str:
    """Empty where the score is plain accuracy over all replies, which every report has."""
    is_plain = metric == Metric.ACCURACY and not headline.wording
    return "" if is_plain else ", ".join(filter(None, [Metric(metric).label, headline.wording]))


@dataclass(slots=True)
class Tally:
    scored: int = 0
    correct: int = 0
    unparseable: int = 0
    refused: int = 0
    failed: int = 0
    incomplete: int = 0  # cut off at the limit on tokens

    def add(self, status: str, *, correct: bool) -> None:
        setattr(self, status, getattr(self, status) + 1)
        self.correct += correct and status == Status.SCORED

    @property
    def answered(self) -> int:
        return self.scored + self.unparseable

    @property
    def replies(self) -> int:
        """What a ranking counts. A failed call is not the model's doing."""
        return self.answered + self.refused + self.incomplete

    @property
    def responses(self) -> int:
        return self.replies + self.failed


@dataclass(frozen=True)
class Evaluation:
    """Where an evaluator stands on the chosen instances, earlier runs included, and what this run spent."""

    evaluator: str
    instances: int
    tally: Tally
    spending: Spending
    last_error: str = ""
    error: str = ""  # what ended this evaluator's run, where others ran beside it
    warnings: tuple[str, ...] = ()
    metric: str = Metric.ACCURACY
    headline: Headline = field(default_factory=Headline)
    score: float | None = None  # by the metric and the headline, over all replies
    temperature: float | None = None  # None unless one was sent for every reply

    @property
    def got_through(self) -> bool:
        """False if failures ended the run, or were all that it had."""
        all_failed = 0 < self.tally.failed == self.tally.responses
        return not (self.error or self.spending.stop_reason == OUTAGE or all_failed)

    def as_json(self) -> dict[str, Any]:
        tally = self.tally
        return {
            "evaluator": self.evaluator,
            "instances": self.instances,
            **asdict(tally),
            "not_asked": self.instances - tally.responses,
            "accuracy": tally.correct / tally.scored if tally.scored else None,
            "accuracy_unparseable_wrong": tally.correct / tally.answered if tally.answered else None,
            "accuracy_all_replies": tally.correct / tally.replies if tally.replies else None,
            "temperature": self.temperature,
            "calls": self.spending.calls,
            "cost": round(self.spending.cost, 8),
            "stop_reason": self.spending.stop_reason or None,
            "last_error": self.last_error or None,
            "error": self.error or None,
            "warnings": list(self.warnings),
            "metric": self.metric,
            "score": self.score,
        }

    def __str__(self) -> str:
        tally, spending = self.tally, self.spending
        lines = [
            f"{self.evaluator} on {self.instances:,} instances: {tally.correct:,} correct of "
            f"{tally.scored:,} scored, {tally.unparseable:,} unparseable, "
            f"{tally.refused:,} refused, {tally.failed:,} failed"
            + (f", {tally.incomplete:,} cut off." if tally.incomplete else ".")
        ]
        if self.score is not None and (name := score_name(self.metric, self.headline)):
            lines.append(f"{name}: {self.score:.1%}.")
        if tally.replies:
            scored = f", {tally.correct / tally.scored:.1%} over the scored ones" if tally.scored else ""
            lines.append(
                f"Accuracy: {tally.correct / tally.replies:.1%} over {counted(tally.replies, 'reply', 'replies')}"
                f"{scored * (tally.scored < tally.replies)}."
            )
        if spending.calls:
            lines.append(
                f"Calls: {spending.calls:,}" + (f", ${spending.cost:.4f}." if spending.cost else ".")
            )
        if spending.stop_reason:
            lines.append(f"Stopped early: {spending.stop_reason}. Run it again to go on.")
        if self.last_error:
            lines.append(f"The last failure: {self.last_error[:300]}")
        if self.error:
            lines.append(f"Stopped: {self.error}")
        return "\n".join([*lines, *self.warnings])


@dataclass(frozen=True)
class DryRun:
    evaluator: str
    instances: int
    calls: int
    cost_per_call: float | None  # the mean of the evaluator's earlier calls, where they had a cost
    warnings: tuple[str, ...] = ()

    @property
    def estimated_cost(self) -> float | None:
        return None if self.cost_per_call is None else self.cost_per_call * self.calls

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"estimated_cost": self.estimated_cost}

    def __str__(self) -> str:
        cost = "" if self.estimated_cost is None else f", about ${self.estimated_cost:.2f}"
        head = f"{self.evaluator} on {self.instances:,} instances would make {self.calls:,} calls{cost}."
        return "\n".join([head, *self.warnings])
