"""What came of a restyling."""

from dataclasses import asdict, dataclass, field
from typing import Any

from pixelproof.markup import counted


@dataclass
class Restyled:
    """Counts are of instances, except `calls`: instances that share an image share a call."""

    dataset: str  # the one that takes the results
    dry_run: bool
    restyled: int = 0  # in this run or an earlier one
    added: int = 0
    excluded: int = 0
    remaining: int = 0
    refused: int = 0
    unusable: int = 0
    failed: int = 0
    without_prompt: dict[str, int] = field(default_factory=dict)  # by task
    calls: int = 0  # in a dry run, those that a real one would make
    cost: float | None = 0  # None where it is not known
    stop_reason: str = ""
    last_error: str = ""

    @property
    def got_through(self) -> bool:
        return self.dry_run or not (self.failed or self.unusable)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        cost = "an unknown cost" if self.cost is None else f"{'about ' * self.dry_run}${self.cost:,.2f}"
        calls = f"{counted(self.calls, 'call')}, at {cost}"
        if self.dry_run:
            lines = [f"Dry run: {calls}. Restyled images at hand: {self.restyled:,}."]
        else:
            lines = [
                f"{counted(self.restyled, 'instance')} restyled into {self.dataset!r}, {self.added:,} new."
            ]
            lines += [f"Made {calls}."] * bool(self.calls)
        notes = {
            "Left out as unfit for a release, or for having no image or several": self.excluded,
            "Not restyled yet": self.remaining,
            "Refused by the model": self.refused,
            "Answered with something that is no image": self.unusable,
            "Failed, and asked for again by the next run": self.failed,
            "Tasks without a prompt": ", ".join(self.without_prompt),
            "Stopped by": self.stop_reason,
            "Last error": self.last_error.rstrip("."),
        }
        lines += [f"{what}: {value}." for what, value in notes.items() if value]
        if self.added:
            lines.append("A restyled instance enters a release only after it has passed review.")
        return "\n".join(lines)
