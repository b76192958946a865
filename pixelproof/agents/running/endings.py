"""Names how an episode ended, so that a provider's failure is never taken for a failed world."""

import re
from collections.abc import Sequence

from pixelproof.agents.adapters.base import Adapter
from pixelproof.agents.outcome import Ending
from pixelproof.agents.running.process import Report

_NOT_FOUND = 127  # as a shell exits
_STATUS = r"(?:status|http|code|error)\W{0,12}"  # or a line number in a traceback would do
_SIGNS: dict[Ending, str] = {
    "quota_exhausted": rf"""
        (?<!disk\ )quota | usage\ limit | hit\ your\ .{{0,20}}limit | rate[ _-]limit | too\ many\ requests
        | credit\ balance | insufficient[ _](?:credit|funds|balance) | out\ of\ credits | billing[ _]error
        | payment\ required | {_STATUS}(?:402|429)\b""",
    "login_refused": rf"""
        unauthori[sz]ed | authentication[ _](?:error|fail|required) | failed\ to\ authenticate
        | (?:invalid|incorrect|missing|no)[ _-](?:x-)?api[ _-]key | api\ key\ is\ (?:missing|invalid|not\ valid)
        | not\ (?:logged|signed)\ in | (?:log|sign)\ ?in\ again | /login | token\ (?:has\ )?expired
        | log\ ?in\ (?:was\ )?(?:refused|failed|required) | {_STATUS}(?:401|403)\b""",
    "provider_error": rf"""
        overloaded | service\ unavailable | bad\ gateway | internal\ server\ error | connection\ (?:error|refused)
        | {_STATUS}5\d\d\b""",
}
_SENTENCES = {
    "quota_exhausted": "The agent's quota is exhausted, or it is over a rate limit.",
    "login_refused": "The agent's login was refused.",
    "provider_error": "The agent's provider failed.",
}


def cause_of(message: str) -> Ending | None:
    flags = re.IGNORECASE | re.VERBOSE
    return next((cause for cause, signs in _SIGNS.items() if re.search(signs, message, flags)), None)


def name_ending(report: Report, adapter: Adapter, absences: Sequence[str]) -> tuple[Ending, str]:
    last_words = "\n".join(adapter.last_lines)
    if report.ending == "unstarted":
        return "missing_program", f"The agent's program could not be started: {report.error}."
    if report.ending == "stopped" and not adapter.hopeless:
        return "stopped", "It was stopped."
    # A program that retries until its time is up has not been slow: it has been refused.
    if adapter.failure:
        return _provider(cause_of(adapter.failure) or "provider_error", adapter.failure, absences)
    if report.ending == "timed_out":
        return "timed_out", f"It reached its time limit of {report.seconds:g} s."
    if report.exit_code is None:
        return "crashed", f"The process that watches the agent ended early. {last_words}"
    if report.exit_code == 0:
        return "finished", ""
    if report.exit_code == _NOT_FOUND:
        return "missing_program", f"A program that the agent needs is missing. {last_words}"
    if cause := cause_of(last_words):
        return _provider(cause, last_words, absences)
    how = (
        f"was killed by signal {-report.exit_code}"
        if report.exit_code < 0
        else f"exited with {report.exit_code}"
    )
    return "crashed", f"The agent's program {how}. {last_words}"


def _provider(cause: Ending, message: str, absences: Sequence[str]) -> tuple[Ending, str]:
    hints = absences if cause == "login_refused" else ()
    return cause, " ".join([_SENTENCES[cause], *hints, f"It said: {message}"])
