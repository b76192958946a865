"""What a model sends back, what it cost, and what it is worth."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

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


@dataclass(frozen=True, slots=True)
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
    as_written: bool = False,
) -> tuple[Status, str]:
    """The reply's status, and its answer where it is scored. `as_written` is `Target.scores_spelling`."""
    if finish_reason == REFUSAL:
        return Status.REFUSED, ""
    if finish_reason == CUT_OFF:
        return Status.INCOMPLETE, ""
    answer = answers.read_reply(text, form, scoring=scoring, letters_are_positions=letters_are_positions)
    if as_written and (answer is not None or scoring == "read"):
        answer = answers.committed_span(text, form) or answer
    is_text = form.kind == Kind.TEXT or as_written  # any sentence is a possible text, a refusal included
    if _DECLINES.match((answer if is_text and answer else text)[:200]) and (answer is None or is_text):
        return Status.REFUSED, ""
    return (Status.UNPARSEABLE, "") if answer is None else (Status.SCORED, answer)


class Bill(NamedTuple):
    input_tokens: int | None
    output_tokens: int | None  # thinking included
    cost: float | None  # in US dollars; None where neither the server nor a price tells


def bill_for(usage: object, input_price: float | None, output_price: float | None) -> Bill:
    """A cost that the server states outranks the prices, which are for a million tokens."""
    usage = usage if isinstance(usage, dict) else {}
    sent = token_count(usage.get("prompt_tokens", usage.get("input_tokens")))
    received = token_count(usage.get("completion_tokens", usage.get("output_tokens")))
    # Gemini and xAI bill thinking as output, but count it only in the total.
    if sent is not None and (total := token_count(usage.get("total_tokens"))) is not None:
        received = max(received or 0, total - sent)
    cost = _stated(usage)
    if cost is None and input_price is not None and output_price is not None:
        if sent is not None and received is not None:
            cost = (sent * input_price + received * output_price) / 1e6
        elif not (input_price or output_price):
            cost = 0
    return Bill(sent, received, cost)


def _stated(usage: dict[str, object]) -> float | None:
    """With the user's own provider key, OpenRouter's `cost` is only its fee, and the provider bills the rest."""
    cost, details = dollars(usage.get("cost")), usage.get("cost_details")
    upstream = dollars(details.get("upstream_inference_cost")) if isinstance(details, dict) else None
    if usage.get("is_byok") is True or (upstream and not cost):
        return None if upstream is None else upstream + (cost or 0)
    return cost
