"""Counts of responses, and the two published rules for accuracy."""

from dataclasses import dataclass

from pixelproof.vlm.replies import Status

ANSWERED = (Status.SCORED, Status.UNPARSEABLE)
RULES = {
    "accuracy": "Over scored responses only",
    "accuracy_unparseable_wrong": "With unparseable ones counted wrong",
}


@dataclass(slots=True)
class Tally:
    scored: int = 0
    correct: int = 0
    unparseable: int = 0
    refused: int = 0
    failed: int = 0

    def add(self, status: str, *, correct: bool) -> None:
        setattr(self, status, getattr(self, status) + 1)
        self.correct += correct and status == Status.SCORED

    @property
    def answered(self) -> int:
        """The second rule's denominator. Refusals and failures are in neither."""
        return self.scored + self.unparseable

    @property
    def responses(self) -> int:
        return self.answered + self.refused + self.failed
