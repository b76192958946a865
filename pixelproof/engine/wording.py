"""Questions and options that a scene fills in."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

Fields = Mapping[str, str | tuple[str, ...]]  # what `question_fields(scene)` gave

_NAME = r"[^\W\d]\w*"
# Python's richer forms, such as {size:.1f}, are matched only so that they can be refused by name.
_PLACEHOLDER = re.compile(rf"\{{(\{{{_NAME}\}})\}}|\{{ ?({_NAME}(?:[:!.\[][^\s{{}}]+)?) ?\}}")
_LATEX_ARGUMENTS = re.compile(r"(?:\\[A-Za-z]+|[_^])(?:\{[^{}]*\})+")
_ON_THE_FORM_OF_A_REPLY = re.compile(
    r"\b(answer|reply|respond|write|format|form|braces|brackets|example|such as|like|e\.g)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Wording:
    """A question and its options: all that a reader is told."""

    question: str
    options: tuple[str, ...]

    @property
    def placeholders(self) -> list[str]:
        found = (match[2] for text in (self.question, *self.options) for match in _PLACEHOLDER.finditer(text))
        return list(dict.fromkeys(filter(None, found)))

    def growth(self, fields: Fields) -> int:
        """At most how many characters filling it in would add. A long field in many places could exhaust memory."""
        sizes = {
            name: len(each if isinstance(each, str) else ", ".join(each)) for name, each in fields.items()
        }
        texts = (self.question, *self.options)
        return sum(sizes.get(match[2], 0) for text in texts for match in _PLACEHOLDER.finditer(text))

    def filled(self, fields: Fields) -> "Wording":
        """Raises KeyError with the name of a placeholder that has no field. Ask `growth` first."""
        options: list[str] = []
        for option in self.options:
            whole = _PLACEHOLDER.fullmatch(option)
            value = fields[whole[2]] if whole and whole[2] else _fill(option, fields)
            options += [value] if isinstance(value, str) else value
        return Wording(_fill(self.question, fields), tuple(options))


def _fill(text: str, fields: Fields) -> str:
    def value(match: re.Match[str]) -> str:
        given = match[1] or fields[match[2]]
        return given if isinstance(given, str) else ", ".join(given)

    return _PLACEHOLDER.sub(value, text)


def without_names(template: str) -> str:
    """The same for two questions that differ only in what they call their placeholders."""
    return _PLACEHOLDER.sub(lambda match: match[1] or "_", template)


def stray_placeholders(wording: Wording, answers: Iterable[str]) -> dict[str, bool]:
    """For a world that fills in nothing: what looks like a placeholder, and whether it surely is one.

    Braces are honest in LaTeX and around an answer. They may be so around one letter, as in the set {x}, and
    in a sentence on how to reply.
    """
    honest = {word.casefold() for answer in (*answers, *wording.options) for word in answer.split(", ")}
    found: dict[str, bool] = {}
    for text in (wording.question, *wording.options):
        for sentence in re.split(r"(?<!e\.g\.)(?<=[.?!])\s", _LATEX_ARGUMENTS.sub("", text)):
            for match in _PLACEHOLDER.finditer(sentence):
                if (name := match[2]) and name.casefold() not in honest:
                    on_form = _ON_THE_FORM_OF_A_REPLY.search(sentence[: match.start()])
                    found[name] = found.get(name, False) or (len(name) > 1 and not on_form)
    return found
