"""The results of checks, in words for an agent."""

import textwrap
from collections.abc import Callable, Iterable, Iterator

from pixelproof.engine.results import Failure
from pixelproof.engine.verify import Verification

SaveImage = Callable[[bytes], str]  # gives the path


def verification_report(verification: Verification, save: SaveImage | None = None) -> str:
    lines = [f"{check.status:<15}{check.name:<15}{check.detail}" for check in verification.checks]
    lines += failure_lines((each for check in verification.checks for each in check.failures), save)
    verdict = "passed" if verification.passed else "FAILED"
    return "\n".join([*lines, f"\nThe world {verdict} (--seed {verification.seed})."])


def failure_lines(failures: Iterable[Failure], save: SaveImage | None) -> Iterator[str]:
    shown = {""}
    for failure in failures:
        yield f"\n{failure.check}: {failure}"
        if save and failure.png:
            yield f"  Image: {save(failure.png)}"
        if failure.traceback not in shown:
            shown.add(failure.traceback)
            yield textwrap.indent(failure.traceback.rstrip(), "  ")
