"""What a question wants (`AnswerForm`), and which answers are right (`Target`)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pixelproof.answers import equality, metrics, stored, typed
from pixelproof.answers.asked import Asked, Kind
from pixelproof.answers.metrics import Metric
from pixelproof.markup import counted

_WANTED = {
    Kind.CHOICE: "one of the options",
    Kind.MULTIPLE: "every option that is right",
    Kind.INTEGER: "a whole number",
    Kind.NUMBER: "a number",
    Kind.SEQUENCE: "the items in order, with commas between them, or “none”",
    Kind.SET: "the items in any order, with commas between them, or “none”",
    Kind.TEXT: "a short text",
}
_OPEN = (Kind.INTEGER, Kind.NUMBER, Kind.TEXT)


@dataclass(frozen=True)
class AnswerForm(Asked):
    """All that a reviewer or a model is told about the answer. It holds no answer, so it is safe to show."""

    def parse(self, text: str) -> str | None:
        """A bare answer in its tidy form, or None if the text has no clear reading."""
        return typed.parse(text, self)

    def problem(self, text: str) -> str:
        """Why typed text has no clear reading, as a sentence for whoever typed it. Empty if it has one."""
        return typed.problem(text, self, f"Give {self.wanted}.")

    def key(self, answer: str) -> str:
        """Equal for two answers exactly when they agree. Tolerance plays no part, as it is not transitive."""
        if self.kind not in _OPEN:
            return stored.key(self.parse(answer) or answer, self.kind, self.options)
        if _is_digits(answer):
            return answer
        return equality.key(answer, self)

    @property
    def wanted(self) -> str:
        """Completes "Give ...": such as "a number, in cm, to 1 decimal"."""
        return ", ".join(filter(None, [_WANTED[Kind(self.kind)], self.conditions]))

    @property
    def conditions(self) -> str:
        """The unit, decimals and tolerance in words. Empty where there are none."""
        parts = [
            self.unit and f"in {self.unit}",
            self.precision and f"to {counted(self.precision, 'decimal')}",
            self.precision == 0 and self.kind != Kind.INTEGER and "to the nearest whole number",
            self.tolerance and f"within {100 * self.tolerance:g}%",
        ]
        return ", ".join(part for part in parts if isinstance(part, str) and part)


@dataclass(frozen=True)
class Target:
    """The one judge of whether an answer is right."""

    form: AnswerForm
    accepted: tuple[str, ...]  # the main answer first
    votes: tuple[str, ...] = ()  # each person's answer, repeats included, for VQA accuracy
    metric: str = "accuracy"  # its dataset's
    added: tuple[str, ...] = ()  # those of `accepted` that a ruling accepts: full marks, whatever the votes

    def corrected(self, answer: str) -> "Target":
        """The votes were for a label that is wrong, so they go with it."""
        return Target(self.form, (answer,), metric=self.metric)

    def accepting(self, answers: Sequence[str]) -> "Target":
        accepted, added = (tuple(dict.fromkeys([*each, *answers])) for each in (self.accepted, self.added))
        return replace(self, accepted=accepted, added=added)

    @property
    def answer(self) -> str:
        return self.accepted[0]

    @property
    def has_options(self) -> bool:
        return bool(self.form.options)

    @property
    def scores_spelling(self) -> bool:
        """Whether its metric wants a reply's answer as it was written ("1,000", "57%"), and not in its tidy form."""
        return self.metric != Metric.ACCURACY and not self.has_options

    @property
    def is_possible(self) -> bool:
        """False where the answer is not among the options."""
        if self.form.kind == Kind.MULTIPLE:
            return self.form.parse(self.answer) is not None
        return not self.form.options or self.answer in self.form.options

    def accepts(self, given: str | None) -> bool:
        """Whether it is right, by the metric. None is "I can't tell", which never is."""
        if given and self._has_votes and not self._is_added(given):  # the main answer, or one that three gave
            words, key = metrics.vqa_words(given), self.form.key(given)
            main, *votes = (
                metrics.vqa_words(each) == words or self.form.key(each) == key
                for each in (self.answer, *self.votes)
            )
            return main or sum(votes) >= metrics.ENOUGH_PEOPLE
        return self.matches(given) or (self.scores_spelling and self.score(given) == 1)

    def score(self, given: str | None) -> float:
        """From 0 to 1: what ranks a model and rewards it. An option is right or wrong under every metric."""
        if given is None or not self.scores_spelling:
            return float(self.matches(given))
        if self._is_added(given):
            return 1.0
        match Metric(self.metric):
            case Metric.ANLS:
                return metrics.similarity(given, self.accepted)
            case Metric.RELAXED:
                return float(any(metrics.is_near(given, right) for right in self.accepted))
            case Metric.PARTS:
                said, *right = (
                    set(map(self.form.key, metrics.parts(each))) for each in (given, *self.accepted)
                )
                return float(said in right or self.matches(given))
        if self._has_votes:
            return metrics.vqa_accuracy(given, self.votes)
        return float(metrics.vqa_words(given) in map(metrics.vqa_words, self.accepted))

    def matches(self, given: str | None) -> bool:
        """Whether it equals an accepted answer. The metrics build on this; all else asks `accepts` or `score`."""
        if given is None:
            return False
        form = self.form
        if given in self.accepted:
            return True
        if form.kind not in _OPEN:
            return form.key(given) in map(form.key, self.accepted)
        if not form.tolerance and all(map(_is_digits, (given, *self.accepted))):
            return False
        return any(equality.is_right(given, right, form) for right in self.accepted)

    @property
    def _has_votes(self) -> bool:
        return self.metric == Metric.VQA and len(self.votes) > metrics.ENOUGH_PEOPLE and not self.has_options

    def _is_added(self, given: str) -> bool:
        return bool(self.added) and Target(self.form, self.added).matches(given)


def common_key(answer: str, kind: str) -> str | None:
    """The key that every question of this kind gives the answer. None where only its own form can tell.

    Options differ from question to question, so a chosen one is known by its text.
    """
    if kind in (Kind.CHOICE, Kind.MULTIPLE):
        return answer
    if kind in _OPEN and not _is_digits(answer) and equality.depends_on_form(answer):
        return None
    return AnswerForm(kind).key(answer)


def _is_digits(answer: str) -> bool:
    """A whole number in its only spelling, as most answers are. It needs none of the slower rules."""
    return answer.isascii() and answer.isdigit() and (answer[0] != "0" or answer == "0")
