"""Tells from a provider's words why it turned the agent away."""

import re

from pixelproof.agents.outcome import Ending

_STATUS = r"(?:status|http|code|error)\W{0,12}"  # or a line number in a traceback would do
_SPENT = rf"""
    (?<!disk\ )quota | usage\ limit | hit\ your\ .{{0,20}}limit | credit\ balance | out\ of\ credits
    | insufficient[ _](?:credit|funds|balance) | billing[ _]error | payment\ required | {_STATUS}402\b"""
_HURRIED = rf"rate[ _-]limit | too\ many\ requests | {_STATUS}429\b"
_REFUSED = rf"""
    unauthori[sz]ed | authentication[ _](?:error|fail|required) | failed\ to\ authenticate
    | (?:invalid|incorrect|missing|no)[ _-](?:x-)?api[ _-]key | api\ key\ is\ (?:missing|invalid|not\ valid)
    | not\ (?:logged|signed)\ in | (?:log|sign)\ ?in\ again | run\ /login | token\ (?:has\ )?expired
    | log\ ?in\ (?:was\ )?(?:refused|failed|required) | {_STATUS}(?:401|403)\b"""
_DOWN = rf"""
    overloaded | service\ unavailable | bad\ gateway | internal\ server\ error
    | connection\ (?:error|refused) | {_STATUS}5\d\d\b"""
_CAUSES: dict[str, Ending] = {
    _SPENT: "quota_exhausted",
    _HURRIED: "quota_exhausted",
    _REFUSED: "login_refused",
    _DOWN: "provider_error",
}


def cause_of(message: str) -> Ending | None:
    return next((cause for signs, cause in _CAUSES.items() if _shows(signs, message)), None)


def will_last(message: str) -> bool:
    """Waiting may get past a rate limit or an outage, but not past these."""
    return _shows(_SPENT, message) or _shows(_REFUSED, message)


def _shows(signs: str, message: str) -> bool:
    return bool(re.search(signs, message[:10_000], re.IGNORECASE | re.VERBOSE))
