"""The check that a world's proof marks are well formed, lie on the image and repeat."""

from collections.abc import Sequence

from pixelproof.engine.checks.outcome import Check, Seen, failed
from pixelproof.engine.proofs import Mark, Prover
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.sandbox.process import CallError


def proof(runner: Runner, scenes: Sequence[Seen]) -> Check:
    try:
        first, second = (_marks(runner, scenes, other_python=other) for other in (False, True))
    except WorldError as error:
        failure = error.failure
        return failed(
            "proof", "", [Failure("proof", failure.message, failure.seed, traceback=failure.traceback)]
        )
    message = "A second process gave other marks. Is there a global, a set or unseeded chance?"
    failures = [
        marks if isinstance(marks, Failure) else Failure("proof", message, scene.seed)
        for scene, marks, again in zip(scenes, first, second, strict=True)
        if isinstance(marks, Failure) or marks != again
    ]
    if failures:
        return failed("proof", f"The marks of {len(failures)} of {len(scenes)} scenes are unfit.", failures)
    if not any(first):
        return Check("proof", "warn", "proof.py gives no marks for any scene.")
    return Check("proof", "pass", f"The marks of all {len(scenes)} scenes repeat and lie on the image.")


def _marks(runner: Runner, scenes: Sequence[Seen], *, other_python: bool) -> list[list[Mark] | Failure]:
    def ask(prover: Prover, scene: Seen) -> list[Mark] | Failure:
        try:
            return prover.marks(scene.scene_json, *scene.size)
        except CallError as error:
            if error.fatal:
                raise WorldError(prover.failure(error, scene.seed)) from None
            return Failure("proof", f"proof.py: {error.message}", scene.seed, traceback=error.traceback)

    with runner.start(Prover, calls=len(scenes), other_python=other_python) as provers:
        return provers.map(ask, scenes, step=0)
