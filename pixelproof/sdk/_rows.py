"""Reads the final label back from a row of an export, a release or `sdk.instances`, however it was loaded."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from pixelproof.answers import AnswerForm, Kind, Target, infer_kind, joined
from pixelproof.errors import InputError

COLUMNS = (
    *("question", "options", "answer", "answer_kind", "accepted_answers", "unit", "precision", "tolerance"),
    *("metric", "ruling", "corrected_answer", "added_answers", "final_answer", "left_out"),
    *ascii_uppercase,  # VLMEvalKit's options
)


@dataclass(frozen=True)
class ExportedRow:
    """Only `answer` must be there."""

    cells: Mapping[str, Any]

    @property
    def target(self) -> Target:
        answer, options = self._answer_and_options()
        precision, tolerance = self.text("precision"), self.text("tolerance")
        form = AnswerForm(
            kind=self.text("answer_kind") or (Kind.CHOICE if options else infer_kind([answer])),
            options=options,
            unit=self.text("unit"),
            precision=int(float(precision)) if precision else None,
            tolerance=float(tolerance) if tolerance else None,
            question=self.text("question"),
        )
        votes, added = self._list("accepted_answers"), self._list("added_answers")
        if added and votes[-len(added) :] == added:  # a final export lists them after the votes
            votes = votes[: -len(added)]
        target = Target(
            form, tuple(dict.fromkeys([answer, *votes])), votes, self.text("metric") or "accuracy"
        )
        right = self.text("corrected_answer") or self.text("final_answer")
        if right and (right != answer or self.text("ruling") == "corrected"):
            target = target.corrected(right)
        return target.accepting(added)

    def text(self, column: str) -> str:
        cell = self.cells.get(column)
        if cell is None or cell != cell:
            return ""
        # pandas reads whole numbers as floats beside an empty cell, and VLMEvalKit's file pads what it would convert.
        is_whole = isinstance(cell, float) and cell.is_integer()
        return str(int(cell) if is_whole else cell).removesuffix("\N{NO-BREAK SPACE}")

    def _list(self, column: str) -> tuple[str, ...]:
        """The formats that hold only text write a list as JSON."""
        cell = self.cells.get(column)
        if isinstance(cell, str):
            try:
                cell = json.loads(cell or "[]")
            except ValueError:
                cell = ""
            if not isinstance(cell, list):
                raise InputError(f"The column `{column}` must hold lists, not {self.text(column)[:80]!r}.")
        return () if cell is None or isinstance(cell, float) else tuple(map(str, cell))

    def _answer_and_options(self) -> tuple[str, tuple[str, ...]]:
        answer = self.text("answer")
        if "options" in self.cells:
            return answer, self._list("options")
        lettered = {letter: self.text(letter) for letter in ascii_uppercase}
        options = tuple(lettered.values())[
            : max((at for at, each in enumerate(lettered.values(), 1) if each), default=0)
        ]
        if not (answer and all(lettered.get(letter) for letter in answer)):
            return answer, options
        chosen = [lettered[letter] for letter in answer]
        return joined(chosen, options) if self.text("answer_kind") == Kind.MULTIPLE else chosen[0], options
