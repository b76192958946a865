"""From a decision to what is asked: each prompt family's question, options and answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from pixelproof import answers
from pixelproof.answers import Kind
from pixelproof.engine.pool import Pool
from pixelproof.engine.programs import MAX_OPTIONS, MAX_QUESTION, Prompts
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.wording import Fields, Wording


@dataclass(frozen=True)
class Family:
    name: str
    question: str
    options: tuple[str, ...]  # empty unless the kind is choice
    answer_kind: str

    @property
    def wording(self) -> Wording:
        """With its placeholders, if a scene fills any in."""
        return Wording(self.question, self.options)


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

    def wording(self, fields: Fields | None, seed: int | None) -> Wording | None:
        """What the inverse program gets: the first family's question and options, if a scene fills them in."""
        return None if fields is None else self._wordings(fields, seed)[0]

    def about(self, decision: str, seed: int | None, fields: Fields | None = None) -> tuple[Question, ...]:
        """The fields never reach an answer, so a decision means one answer in each family."""
        asked = []
        for family, wording, answer in zip(
            self.families, self._wordings(fields, seed), self._answers_to(decision, seed), strict=True
        ):
            if wording.options and answer not in wording.options:
                fault = f"is not among its options, {', '.join(wording.options):.300}"
            elif fields is not None and set(Wording(answer, ()).placeholders) & fields.keys():
                fault = "holds a placeholder. An answer is never filled in, so put the value in the decision"
            elif answers.parse(answer, family.answer_kind, wording.options) is None:
                fault = f"is no answer of the kind {family.answer_kind}"
            else:
                asked.append(
                    Question(family.name, wording.question, wording.options, answer, family.answer_kind)
                )
                continue
            raise _breach(f"The answer {answer!r} of the family {family.name!r} {fault}.", seed, decision)
        return tuple(asked)

    def _wordings(self, fields: Fields | None, seed: int | None) -> list[Wording]:
        templates = {name: Wording(question, options) for name, question, options in self._listed}
        if fields is None:
            return list(templates.values())
        filled = [_filled(name, template, fields, seed) for name, template in templates.items()]
        first, *others = templates
        for name in others:
            if lacks := [
                each for each in templates[first].placeholders if each not in templates[name].placeholders
            ]:
                raise _breach(
                    f"The family {name!r} does not use {{{lacks[0]}}}. The inverse program gets the first "
                    f"family's text, so it would know more than this one's reader."
                )
        return filled

    def _answers_to(self, decision: str, seed: int | None) -> list[str]:
        def ask(prompts: Prompts) -> list[str]:
            with prompts.blame(seed):
                return [prompts.answer(name, decision) for name, _, _ in self._listed]

        if decision not in self._answers:
            self._answers[decision] = self._prompts.one(ask)
        return self._answers[decision]


def _filled(family: str, template: Wording, fields: Fields, seed: int | None) -> Wording:
    if template.growth(fields) > MAX_QUESTION:
        raise _breach(
            f"The fields would add over {MAX_QUESTION:,} characters to the family {family!r}.", seed
        )
    try:
        wording = template.filled(fields)
    except KeyError as error:
        raise _breach(
            f"The placeholder {{{error.args[0]}}} of the family {family!r} is not filled in. question_fields "
            f"gives {', '.join(fields) or 'nothing':.300}. To show the braces themselves, double them.",
            seed,
        ) from None
    options = wording.options
    if len(wording.question) > MAX_QUESTION:
        raise _breach(f"Filled in, the question of {family!r} is over {MAX_QUESTION:,} characters.", seed)
    if template.options and not (2 <= len(set(options)) == len(options) <= MAX_OPTIONS and all(options)):
        raise _breach(
            f"Filled in, the family {family!r} needs 2 to {MAX_OPTIONS} options, none empty or repeated. It has "
            f"{list(options)!r:.300}.",
            seed,
        )
    return wording


def _list_families(prompts: Prompts) -> list[tuple[str, str, tuple[str, ...]]]:
    with prompts.blame(None):
        return prompts.families()


def _breach(message: str, seed: int | None = None, decision: str | None = None) -> WorldError:
    return WorldError(Failure("contract", f"prompts.py: {message}", seed, forward=decision))
