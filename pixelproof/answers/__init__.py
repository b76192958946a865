"""Answers, for people and models alike: how they are read, when they are right, and when two agree."""

from pixelproof.answers.asked import Kind
from pixelproof.answers.inferring import infer_kind, row_kind, task_kind
from pixelproof.answers.replies.reading import committed_span, firm_answer, read_reply
from pixelproof.answers.stored import EMPTY, MAX_LENGTH, chosen_options, joined, parse
from pixelproof.answers.target import AnswerForm, Target, common_key
from pixelproof.answers.typed import means_cannot_tell

__all__ = [
    "EMPTY",
    "MAX_LENGTH",
    "AnswerForm",
    "Kind",
    "Target",
    "chosen_options",
    "committed_span",
    "common_key",
    "firm_answer",
    "infer_kind",
    "joined",
    "means_cannot_tell",
    "parse",
    "read_reply",
    "row_kind",
    "task_kind",
]
