"""One question of a stream, and the reward for a reply to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from pixelproof.answers import AnswerForm, Target, committed_span, firm_answer
from pixelproof.errors import InputError
from pixelproof.sdk._rows import COLUMNS, ExportedRow
from pixelproof.vlm.prompts import chat_content, tagged_prompt


@dataclass(frozen=True)
class Item:
    """A question whose answer both of its world's programs gave."""

    id: str  # as `pixelproof generate` would name the instance
    images: list[Image.Image] = field(repr=False)
    question: str
    options: tuple[str, ...]  # empty for an open answer
    answer: str  # for a choice, the option's text
    answer_kind: str
    world: str
    family: str
    difficulty: int | None
    seed: int  # the scene's

    @property
    def prompt(self) -> str:
        """The question, its options, and how to give the answer."""
        return tagged_prompt(self._target.form)

    def score(self, reply: str) -> float:
        """1.0 if the reply commits to the right answer and to no other, else 0.0."""
        return _score(reply, self._target)

    def row(self) -> dict[str, Any]:
        """The columns that TRL's trainers and `reward` read. Here `prompt` is a conversation."""
        message = {"role": "user", "content": chat_content(self.prompt, len(self.images))}
        return {**vars(self), "options": list(self.options), "prompt": [message]}

    @property
    def _target(self) -> Target:
        return Target(AnswerForm(self.answer_kind, self.options, question=self.question), (self.answer,))


def reward(prompts: object = None, completions: Sequence[Any] = (), **columns: Any) -> list[float]:
    """`Item.score` for a batch, as TRL's `GRPOTrainer` calls it. A completion is a text or a conversation.

    It needs the column `answer`, and uses the others of `Item.row`, of an export or of `instances` where they are
    there. So it follows rulings and the dataset's metric, and a row that is left out earns nothing.
    """
    names = [name for name in COLUMNS if name in columns or name == "answer"]
    known = {name: _cells(name, columns.get(name, ()), len(completions)) for name in names}
    rows = (ExportedRow({name: cells[at] for name, cells in known.items()}) for at in range(len(completions)))
    return [
        0.0 if row.text("left_out") else _score(_text(completion), row.target)
        for row, completion in zip(rows, completions, strict=True)
    ]


def _cells(name: str, column: Any, size: int) -> list[Any]:
    """Arrow's cells are objects of its own until they are converted, and its null would read as a text."""
    if isinstance(column, str) or not hasattr(column, "__len__") or len(column) != size:
        raise InputError(f"The reward needs a column `{name}`, with one entry for each completion.")
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column)


def _score(reply: str, target: Target) -> float:
    answer = firm_answer(reply, target.form)
    if answer is not None and target.scores_spelling:
        answer = committed_span(reply, target.form) or answer
    return target.score(answer)


def _text(completion: Any) -> str:
    if isinstance(completion, str):
        return completion
    said = [
        message.get("content") or ""
        for message in completion
        if message.get("role", "assistant") == "assistant"
    ]
    last = said[-1] if said else ""
    return last if isinstance(last, str) else "".join(part.get("text") or "" for part in last)
