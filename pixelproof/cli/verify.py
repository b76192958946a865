"""`pixelproof verify`"""

from typing import Any

import click

from pixelproof.apps.catalog.world_params import Verify
from pixelproof.cli.catalogue import history_of
from pixelproof.cli.declared import takes
from pixelproof.cli.output import Result, progress_bar
from pixelproof.cli.world_options import Evidence, describe_failures, find_world, trust_option
from pixelproof.engine.results import to_json
from pixelproof.engine.verify import Verification
from pixelproof.engine.verify import verify as verify_world


@click.command()
@click.argument("world")
@takes(Verify)
@trust_option
def verify(given: dict[str, Any], *, world: str, trust: bool) -> Result:
    """Run every check on WORLD, an id or a folder."""
    source = find_world(world)
    with progress_bar(f"Verifying {source.id}") as progress:
        options: dict[str, Any] = given | {"trust": trust, "progress": progress}
        if version := history_of(source):
            from pixelproof.apps.catalog.services.checks import verify_version

            return show_verification(verify_version(version=version, **options)[1])
        return show_verification(verify_world(source, **options))


def show_verification(verification: Verification) -> Result:
    provenance = verification.provenance
    evidence = Evidence(provenance.world)
    checks = [to_json(check) | {"failures": evidence.save(check.failures)} for check in verification.checks]
    lines = [
        f"{check.status:<15}{check.name:<15}{check.detail}"
        + (f" Explained: {check.explanation}" if check.explanation else "")
        for check in verification.checks
    ]
    lines += describe_failures([failure for check in checks for failure in check["failures"]])
    outcome = "passed" if verification.passed else "FAILED"
    lines.append(
        f"\n{provenance.world} {outcome} (--seed {verification.seed}, isolation {provenance.isolation})."
    )
    data = {
        "passed": verification.passed,
        "seed": verification.seed,
        "difficulty": verification.difficulty,
        **to_json(provenance),
        "checks": checks,
    }
    return Result(data, "\n".join(lines), exit_code=0 if verification.passed else 1)
