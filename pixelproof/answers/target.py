"""What a question wants (`AnswerForm`), and which answers are right (`Target`)."""

from dataclasses import dataclass

from pixelproof.answers import equality, metrics, parsing, typed
from pixelproof.answers.parsing import Kind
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
class AnswerForm:
    """All that a reviewer or a model is told about the answer. It holds no answer, so it is safe to show."""

    kind: str
    options: tuple[str, ...] = ()
    unit: str = ""
    precision: int | None = None  # decimals
    tolerance: float | None = None  # relative: 0.05 is 5%
    question: str = ""  # it may imply a unit, such as degrees

    def parse(self, text: str) -> str | None:
        """A bare answer in its tidy form, or None if the text has no clear reading."""
        return typed.parse(text, self)

    def problem(self, text: str) -> str:
        """Why typed text has no clear reading, as a sentence for whoever typed it. Empty if it has one."""
        return typed.problem(text, self)

    def key(self, answer: str) -> str:
        """Equal for two answers exactly when they agree. Tolerance plays no part, as it is not transitive."""
        if self.kind not in _OPEN:
            return parsing.key(self.parse(answer) or answer, self.kind, self.options)
        if answer.isascii() and answer.isdigit() and answer[0] != "0":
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

    @property
    def answer(self) -> str:
        return self.accepted[0]

    @property
    def has_options(self) -> bool:
        return bool(self.form.options)

    @property
    def is_possible(self) -> bool:
        """False where the answer is not among the options."""
        if self.form.kind == Kind.MULTIPLE:
            return self.form.parse(self.answer) is not None
        return not self.form.options or self.answer in self.form.options

    def accepts(self, given: str | None) -> bool:
        """None is "I can't tell", which is never right."""
        if given is None:
            return False
        form = self.form
        if given in self.accepted or form.key(given) in map(form.key, self.accepted):
            return True
        if not form.tolerance and given.isdecimal() and all(map(str.isdecimal, self.accepted)):
            return False
        return form.kind in _OPEN and any(equality.is_close(given, right, form) for right in self.accepted)

    def score(self, given: str | None, metric: str = "accuracy") -> float:
        """From 0 to 1, by "accuracy", "vqa" or "anls". An option is right or wrong under every metric."""
        return metrics.score(metric, given, self)
