"""One instance's final label, and what it can be asked. `labels.Labels` makes them."""

from dataclasses import dataclass
from enum import StrEnum

from pixelproof.answers import AnswerForm, Target
from pixelproof.answers.metrics import Metric

SUPERSEDED, WITHDRAWN = "superseded by a rewritten question", "a rewrite that was withdrawn"


class Purpose(StrEnum):
    SCORING = "scoring"  # leaves out what is known to be wrong
    RELEASE = "release"  # also what is suspect, and restyled images that nobody vouches for
    TRAINING = "training"  # as a release, and all that is disputed
    REVIEWED_ONLY = "reviewed only"  # as for training, and all that no person has judged


class Verification(StrEnum):
    """How people have checked one instance. What the audit says of its world plays no part."""

    UNREVIEWED = "unreviewed"
    PASSED = "passed"
    DISPUTED = "disputed"
    CORRECTED = "corrected"
    REWRITTEN = "rewritten"
    FAULTY = "faulty"  # ruled invalid, or superseded; so never in a release


@dataclass(frozen=True, slots=True)
class Label:
    target: Target  # the right answers after every ruling, with their form, votes and metric
    recorded: Target  # the same before any ruling
    decision: str  # empty where a correction leaves it unknown
    ruling: str = ""  # on the instance itself, or else on a copy of it
    ruled_on: str = ""  # where the ruling that changed or dropped it was made: instance, copy, scene or world
    correction: str = ""  # what changed the recorded label, in words
    left_out: str = ""  # why it must not be used for the purpose that it was asked for
    came_unlabelled: bool = False  # then its answer is empty until a ruling gives it one

    @property
    def answer(self) -> str:
        return self.target.answer

    @property
    def form(self) -> AnswerForm:
        return self.target.form

    @property
    def is_corrected(self) -> bool:
        """Whether a recorded label was changed. A first label corrects nothing."""
        return bool(self.correction) and not self.came_unlabelled

    @property
    def is_superseded(self) -> bool:
        """Whether another wording of its question stands in its place."""
        return self.left_out in (SUPERSEDED, WITHDRAWN)

    @property
    def changes(self) -> tuple[str, tuple[str, ...]]:
        """What turns the recorded label into this one: an answer in its place, if any, and further answers."""
        if self.target == self.recorded.accepting(self.target.added):
            return "", self.target.added
        return self.answer, self.target.accepted[1:]

    def accepts(self, given: str | None, *, as_recorded: bool | None = None) -> bool:
        """None is "I can't tell". `as_recorded` is a reply's stored score, which holds until a ruling upsets it.

        `given` is empty where only a file's own verdict says that the reply was right.
        """
        if as_recorded is None:
            return self.target.accepts(given)
        if not self.correction:
            return as_recorded
        if set(self.recorded.accepted) <= set(self.target.accepted):
            return as_recorded or (self.target.accepts(given or None) and not self.recorded.accepts(given))
        return self.target.accepts(given or (self.recorded.answer if as_recorded else None))

    def score(self, given: str | None, *, as_recorded: bool | None = None) -> float:
        """From 0 to 1, by the dataset's metric."""
        if not given or self.target.metric == Metric.ACCURACY:
            return float(self.accepts(given, as_recorded=as_recorded))
        return self.target.score(given)

    def agree(self, first: str, second: str) -> bool:
        """Whether two people gave the same answer, right or wrong."""
        return self.form.key(first) == self.form.key(second)
