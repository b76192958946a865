"""From a decision to what is asked: each prompt family's question, options and answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from pixelproof import answers
from pixelproof.answers import Kind
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import Prompts
from pixelproof.engine.results import Failure, WorldError


@dataclass(frozen=True)
class Family:
    name: str
    question: str
    options: tuple[str, ...]  # empty unless the kind is choice
    answer_kind: str


@dataclass(frozen=True)
class Question:
    family: str
    text: str
    options: tuple[str, ...]
    answer: str
    answer_kind: str


class Questions:
    """Asks `prompts.py` once about each decision. A decision comes with a seed, to name if it goes wrong."""

    def __init__(self, prompts: Pool[Prompts], declared_kind: str | None) -> None:
        self._prompts = prompts
        self._declared_kind = declared_kind
        self._answers: dict[str, list[str]] = {}
        self._listed = prompts.one(_list_families)
        for name, question, options in self._listed:
            if not question.strip():
                raise _breach(f"The family {name!r} has no question.")
            if len(set(options)) < len(options):
                raise _breach(f"The family {name!r} lists an option twice.")
            if declared_kind == Kind.CHOICE and not options:
                raise _breach(f"The answer kind is choice, but the family {name!r} has no options.")
        if not self._listed:
            raise _breach("PROMPT_FAMILIES is empty.")
        self.families: tuple[Family, ...] = ()

    @property
    def needs_examples(self) -> bool:
        return self._declared_kind is None and not all(options for _, _, options in self._listed)

    def settle_kinds(self, examples: Mapping[str, int]) -> None:
        """Fills in `families`, inferring an undeclared answer kind from the answers to these decisions."""
        seen = [self._answers_to(decision, seed) for decision, seed in examples.items()]
        self.families = tuple(
            Family(
                name,
                question,
                options,
                str(
                    Kind.CHOICE if options else self._declared_kind or answers.infer_kind(a[i] for a in seen)
                ),
            )
            for i, (name, question, options) in enumerate(self._listed)
        )

    def about(self, decision: str, seed: int | None) -> tuple[Question, ...]:
        asked = []
        for family, answer in zip(self.families, self._answers_to(decision, seed), strict=True):
            if family.options and answer not in family.options:
                fault = f"is not among its options, {', '.join(family.options):.300}"
            elif answers.parse(answer, family.answer_kind, family.options) is None:
                fault = f"is no answer of the kind {family.answer_kind}"
            else:
                asked.append(
                    Question(family.name, family.question, family.options, answer, family.answer_kind)
                )
                continue
            raise _breach(f"The answer {answer!r} of the family {family.name!r} {fault}.", seed, decision)
        return tuple(asked)

    def _answers_to(self, decision: str, seed: int | None) -> list[str]:
        def ask(prompts: Prompts) -> list[str]:
            with prompts.blame(seed):
                return [prompts.answer(name, decision) for name, _, _ in self._listed]

        if decision not in self._answers:
            self._answers[decision] = self._prompts.one(ask)
        return self._answers[decision]


def _list_families(prompts: Prompts) -> list[tuple[str, str, tuple[str, ...]]]:
    with prompts.blame(None):
        return prompts.families()


def _breach(message: str, seed: int | None = None, decision: str | None = None) -> WorldError:
    return WorldError(Failure("contract", f"prompts.py: {message}", seed, forward=decision))
