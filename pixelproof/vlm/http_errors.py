"""Sorts a provider's errors: try again, give this call up, or stop the run."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from pixelproof.vlm.address import Address
from pixelproof.vlm.calls import CallError, FatalError

# Providers disagree about status codes (a wrong model is a 400, a 404 or a 500), so their words count too.
_POLICY = re.compile(
    r"content[_ ](?:policy|filter|management)|moderation|safety system|invalid_prompt|prohibited_content",
    re.IGNORECASE,
)
_WRONG_KEY = re.compile(r"(?:invalid|incorrect)[_ ]api[_ ]key|api[_ ]key (?:is )?not valid", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|credits|balance)|credit balance", re.IGNORECASE)
_WRONG_MODEL = re.compile(
    r"model_not_found|not a valid model|(?:invalid|unknown|no such) model|server is pinned to"
    r"|\bmodel\b.{0,200}(?:does not exist|not found)",
    re.IGNORECASE,
)
_WRONG_SETTING = re.compile(
    r"(?:unsupported|unknown|unrecognized)[_ ](?:parameter|value|request)"
    r"|does not support (?:thinking|reasoning|chat)",
    re.IGNORECASE,
)
_NO_VISION = re.compile(
    r"(?:image|vision|multi-?modal)[_ ](?:input|url|content)s? (?:is |are )?(?:not|only) supported"
    r"|(?:does(?: not|n't)|found that) support (?:vision|multi-?modal|images|image[_ ](?:input|url|content))"
    r"|is not a multi-?modal model|unknown variant `image_url`|missing data required for image input",
    re.IGNORECASE,
)
_TOO_LARGE = re.compile(r"\bimage\b.{0,80}(?:exceeds?|too (?:large|big))", re.IGNORECASE)
_SECONDS_IN = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1}
_SECONDS_IN |= {"m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_SPAN = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) ?({'|'.join(_SECONDS_IN)})s?(?![a-z])"
# Such as "try again in 1m26.4s", "retry after 6 seconds", and Gemini's "retryDelay": "40s".
_WAIT = re.compile(rf'(?:(?:again|retry) (?:in|after) |"retrydelay"\s*:\s*")((?:{_SPAN} ?)+)')


class RefusedError(CallError):
    """The provider's content policy turned the request down."""


class TooLargeError(CallError):
    """The provider takes no image, or no request, of this size."""


class WrongSettingError(FatalError):
    """The provider does not take one of the request's parameters."""


def error_for(
    status: int, said: str, headers: Mapping[str, str], address: Address, body: str = ""
) -> Exception:
    """`said` is the provider's message, short and with keys masked. `body` is all of it, and is never repeated."""
    detail = f"HTTP {status}: {said}"
    if status in (400, 403) and _POLICY.search(said):
        return RefusedError(detail)
    if status in (401, 403) or _WRONG_KEY.search(said):
        if address.variable:
            return FatalError(f"{address.url} refused the key in {address.variable}. {detail}")
        return FatalError(f"{address.url} wants a key. Name the environment variable that holds it. {detail}")
    if status == 402 or _NO_CREDIT.search(said):
        return FatalError(f"The account at {address.url} has no credit left. {detail}")
    if _NO_VISION.search(said):
        return FatalError(f"The model at {address.url} takes no images. Choose one that does. {detail}")
    if status in (404, 405) or _WRONG_MODEL.search(said):
        return FatalError(f"{address.url} has no such model, or the base URL is wrong. {detail}")
    if 300 <= status < 400:
        return FatalError(
            f"{address.url} redirects elsewhere. Give the final address as the base URL. {detail}"
        )
    if status < 500 and _WRONG_SETTING.search(said):
        return WrongSettingError(f"{address.url} does not take one of the model's settings. {detail}")
    if status == 413 or (status == 400 and _TOO_LARGE.search(said)):
        return TooLargeError(detail)
    if status not in (408, 409, 429) and status < 500:
        return CallError(detail)
    wait = _wait_in_headers(headers)
    return CallError(detail, retry=True, retry_after=_wait_in_words(body or said) if wait is None else wait)


def _wait_in_headers(headers: Mapping[str, str]) -> float | None:
    """In seconds. Retry-After holds a number or a date."""
    text = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        else:
            seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(text)) else float(text)
    except (ValueError, OverflowError):
        return None
    return max(seconds, 0) if math.isfinite(seconds) else None


def _wait_in_words(message: str) -> float | None:
    found = _WAIT.search(message.lower())
    return (
        sum(float(count) * _SECONDS_IN[unit] for count, unit in re.findall(_SPAN, found[1]))
        if found
        else None
    )
