"""Names how an episode ended, so that a provider's failure is never taken for a failed world."""

from collections.abc import Sequence

from pixelproof.agents.adapters.base import Adapter, cause_of
from pixelproof.agents.outcome import Ending
from pixelproof.agents.running.process import ExitReport

_NOT_FOUND = 127  # as a shell exits
_SENTENCES = {
    "quota_exhausted": "The agent's quota is exhausted, or it is over a rate limit.",
    "login_refused": "The agent's login was refused.",
    "provider_error": "The agent's provider failed.",
}


def name_ending(report: ExitReport, adapter: Adapter, absences: Sequence[str]) -> tuple[Ending, str]:
    if report.ending == "unstarted":
        return "missing_program", f"The agent's program could not be started: {report.error}."
    if report.ending == "stopped" and not adapter.hopeless:
        return "stopped", "It was stopped."
    # A program that retried until its time was up was refused, not slow. One error may be a coincidence.
    if len(adapter.refusals) > (report.ending == "timed_out"):
        said = next(filter(cause_of, reversed(adapter.refusals)), adapter.refusals[-1])
        return _provider(said, absences)
    if report.ending == "timed_out":
        return "timed_out", f"It reached its time limit of {report.seconds:.4g} s."
    return _exit(report.exit_code, adapter.last_lines, absences)


def _exit(code: int | None, lines: Sequence[str], absences: Sequence[str]) -> tuple[Ending, str]:
    last_words = "\n".join(lines)
    if code is None:
        return "crashed", f"The process that watches the agent ended early. {last_words}"
    if code == 0:
        return "finished", ""
    if code == _NOT_FOUND:
        return "missing_program", f"A program that the agent needs is missing. {last_words}"
    if said := next(filter(cause_of, reversed(lines)), None):
        return _provider(said, absences)
    how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
    hint = (
        "If it needs a file of yours, name that in agent.read. " if "Permission denied" in last_words else ""
    )
    return "crashed", f"The agent's program {how}. {hint}{last_words}"


def _provider(said: str, absences: Sequence[str]) -> tuple[Ending, str]:
    cause = cause_of(said) or "provider_error"
    hints = absences if cause == "login_refused" else ()
    return cause, " ".join([_SENTENCES[cause], *hints, f"It said: {said}"])
