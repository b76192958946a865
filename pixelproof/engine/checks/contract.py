"""The last part of the contract check: a world that fills in nothing must not leave a placeholder behind."""

from collections.abc import Mapping, Sequence

from pixelproof.engine.checks.outcome import Check, failed
from pixelproof.engine.questions import Family
from pixelproof.engine.results import Failure
from pixelproof.engine.wording import stray_placeholders


def contract(scenes: int, fixed_families: Sequence[Family], answers: Mapping[str, Sequence[str]]) -> Check:
    """Every other breach has stopped the run before this."""
    strays = [
        (is_sure, name, family.name)
        for family in fixed_families
        for name, is_sure in stray_placeholders(family.wording, answers.get(family.name, ())).items()
    ]
    if not strays:
        return Check("contract", "pass", f"All {scenes} scenes keep the format and the limits.")
    is_sure, name, family = max(strays, key=lambda stray: stray[0])
    message = (
        f"prompts.py: Nothing fills in {{{name}}} in the family {family!r}, so readers see the braces. If it is "
        "a placeholder, define question_fields(scene) in renderer.py."
    )
    return (
        failed("contract", "", [Failure("contract", message)])
        if is_sure
        else Check("contract", "warn", message)
    )
