"""`pixelproof doctor`."""

from collections.abc import Iterator
from dataclasses import asdict

import click

from pixelproof.apps.operations.doctor import machine
from pixelproof.apps.operations.doctor.findings import Finding, look
from pixelproof.cli.database import start_django
from pixelproof.cli.output import Result, prints_result
from pixelproof.errors import InputError


@click.command()
@prints_result
def doctor() -> Result:
    """Name what is wrong with this installation, and how to mend it. It migrates nothing."""
    found = look("data folder", machine.data_folder) + look("sandbox", machine.sandbox)
    found += look("training", machine.training)
    if found[0].status != "fail":  # the settings write to it
        found += look("settings", _settings)
        if _passed(found, "settings"):
            found += _with_django()
    passed = all(each.status != "fail" for each in found)
    data = {"passed": passed, "checks": [asdict(each) for each in found]}
    return Result(data, _text(found), exit_code=0 if passed else 1)


def _settings() -> Iterator[Finding]:
    try:
        start_django()
    except InputError as error:
        yield Finding("settings", "fail", str(error), "Correct that variable. The other checks need it.")
    else:
        yield Finding("settings", "pass", "Every variable is well formed.")


def _with_django() -> list[Finding]:
    from pixelproof.apps.operations.doctor import database, exposure, sharing

    found = look("database", database.reachable)
    if _passed(found, "database"):
        found += look("database", database.postgresql) + look("schema", database.schema)
    found += look("broker", sharing.broker) + look("store", sharing.writable_store)
    if _passed(found, "schema"):
        if not any(each.name == "store" and each.status == "fail" for each in found):
            found += look("images", sharing.images)
        found += look("workers", sharing.living_workers) + look("logins", exposure.logins)
    return found + look("address", exposure.address) + look("django", exposure.django_checks)


def _passed(found: list[Finding], name: str) -> bool:
    return any(each.name == name and each.status == "pass" for each in found)


def _text(found: list[Finding]) -> str:
    width = max(len(each.name) for each in found)
    lines = []
    for each in found:
        lines.append(f"{each.status.upper()}  {each.name:{width}}  {each.detail}")
        if each.remedy:
            lines.append(f"{'':{width + 8}}To mend it: {each.remedy}")
    return "\n".join(lines)
