"""Answers, for people and models alike: how they are read, when they are right, and when two agree."""

from pixelproof.answers.kinds import row_kind, task_kind
from pixelproof.answers.parsing import (
    EMPTY,
    MAX_LENGTH,
    Kind,
    chosen_options,
    infer_kind,
    joined,
    key,
    parse,
    parse_reply,
)
from pixelproof.answers.reading import hedges, read_reply
from pixelproof.answers.target import AnswerForm, Target
from pixelproof.answers.typed import means_cannot_tell

__all__ = [
    "EMPTY",
    "MAX_LENGTH",
    "AnswerForm",
    "Kind",
    "Target",
    "chosen_options",
    "hedges",
    "infer_kind",
    "joined",
    "key",
    "means_cannot_tell",
    "parse",
    "parse_reply",
    "read_reply",
    "row_kind",
    "task_kind",
]
