"""A finding's evidence in a sentence."""

from collections import Counter
from collections.abc import Sequence

from pixelproof.markup import counted
from pixelproof.stats.audit.evidence import Look
from pixelproof.stats.audit.faults import EVERY_CLASS, SLIPPED, SWAPPED
from pixelproof.stats.audit.rule import Finding, Status

_WORTH_TELLING = 0.25  # the doubt from which an open world's errors are named
_MOST_ERRORS = 3


def sentence(finding: Finding, looks: Sequence[Look]) -> str:
    if not looks:
        return "No blind human answers count yet."
    basis = f"{counted(len(looks), 'answer')} to {counted(round(finding.scenes), 'scene')}"
    if late := sum(look.after_reveal for look in looks):
        basis += f", {late} given after a reveal"
    if finding.doubt >= _WORTH_TELLING and (telling := telling_looks(finding, looks)):
        errors = _errors(finding, looks, telling)
        return f"{errors[0].upper()}{errors[1:]} ({basis})."
    matched = (
        f"{sum(look.answer == look.recorded for look in looks)} of {len(looks)} match the recorded answer"
    )
    if finding.status == Status.CONFIRMED:
        return f"{matched} ({basis})."
    if finding.too_hard > 0.5:
        return f"Only {matched}, but the errors scatter, as they do on hard questions ({basis})."
    unseen = f"; none yet where it is {' or '.join(finding.unseen)}" if finding.unseen else ""
    return f"Too little evidence: {matched}{unseen} ({basis})."


def telling_looks(finding: Finding, looks: Sequence[Look]) -> list[Look]:
    """The answers that the likeliest fault explains."""
    fault = finding.fault
    if finding.unanswerable > finding.wrong:
        return [look for look in looks if look.answer is None]
    errors = [
        look
        for look in looks
        if look.answer not in (None, look.recorded) and fault.family in (None, look.family)
    ]
    if fault.kind == EVERY_CLASS:
        return errors
    if fault.kind == SLIPPED:
        return [look for look in errors if look.slip == fault.answer]
    pairs = [(fault.recorded, fault.answer), (fault.answer, fault.recorded)]
    return [look for look in errors if look[:2] in pairs[: 2 if fault.kind == SWAPPED else 1]]


def _errors(finding: Finding, looks: Sequence[Look], telling: Sequence[Look]) -> str:
    fault = finding.fault
    if telling[0].answer is None:
        return f"""answered "I can't tell", {len(telling)} of {len(looks)}"""
    scope = [look for look in looks if fault.family in (None, look.family)]
    where = "" if fault.family is None else f"in the prompt family {fault.family}: "
    if fault.kind == SLIPPED:
        return f"{where}answered {fault.answer} the recorded answer, {len(telling)} of {len(scope)}"
    totals = Counter(look.recorded for look in scope)
    return where + "; ".join(
        f"recorded {recorded}, answered {answer}, {count} of {totals[recorded]}"
        for (recorded, answer), count in Counter(look[:2] for look in telling).most_common(_MOST_ERRORS)
    )
