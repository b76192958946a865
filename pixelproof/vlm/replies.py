"""What a model sends back, and what that is worth."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pixelproof import answers
from pixelproof.answers import AnswerForm, Kind
from pixelproof.vlm.images import ImageFile

REFUSAL = "refusal"  # the finish reason of every reply that the provider itself marks as declined
CUT_OFF = "length"  # the finish reason of a reply that reached the token limit

_DECLINES = re.compile(
    r"\W*(?:(?:i['\u2019]m |i am )?sorry|i apologi[sz]e|unfortunately)?\W*(?:but )?"
    r"i(?: can(?:not|['\u2019]t)| won['\u2019]t| will not|(?:['\u2019]m| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|answer|provide|do that)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str = ""
    reasoning: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None  # in US dollars; None where neither the server nor a price tells
    shrunk: bool = False  # the provider refused an image for its size, so the model saw a smaller copy
    temperature: float | None = None  # None where none was sent


Ask = Callable[[str, Sequence[ImageFile]], Reply]  # sends a prompt with any number of images


def token_count(stated: object) -> int | None:
    """A count that someone else's JSON states, if it is a possible one."""
    return stated if isinstance(stated, int) and 0 <= stated < 2**31 else None


def dollars(stated: object) -> float | None:
    return float(stated) if isinstance(stated, int | float) and 0 <= stated < 1e9 else None


class Status(StrEnum):
    SCORED = "scored"
    UNPARSEABLE = "unparseable"
    REFUSED = "refused"
    FAILED = "failed"  # no reply came
    INCOMPLETE = "incomplete"  # cut off at the token limit


def status_and_answer(
    text: str,
    finish_reason: str,
    form: AnswerForm,
    *,
    scoring: str = "read",
    letters_are_positions: bool = False,
) -> tuple[Status, str]:
    """The reply's status, and its answer where it is scored."""
    if finish_reason == REFUSAL:
        return Status.REFUSED, ""
    if finish_reason == CUT_OFF:
        return Status.INCOMPLETE, ""
    answer = answers.read_reply(text, form, scoring=scoring, letters_are_positions=letters_are_positions)
    # Any sentence is a possible text answer, a refusal included.
    if _DECLINES.match((answer if form.kind == Kind.TEXT and answer else text)[:200]) and (
        answer is None or form.kind == Kind.TEXT
    ):
        return Status.REFUSED, ""
    return (Status.UNPARSEABLE, "") if answer is None else (Status.SCORED, answer)
