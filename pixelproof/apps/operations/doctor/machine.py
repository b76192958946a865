"""Checks of this machine, which need no Django."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

from pixelproof import paths
from pixelproof.apps.operations.doctor.findings import Finding
from pixelproof.engine.sandbox.backends import NO_ISOLATION, isolation

_LITTLE_ROOM, _NO_ROOM = 2 * 10**9, 10**8


def data_folder() -> Iterator[Finding]:
    home = paths.home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=home).close()
    except OSError as error:
        remedy = "Set PIXELPROOF_HOME to a folder that this user may write to."
        yield Finding("data folder", "fail", f"{home} cannot be written to: {error.strerror}.", remedy)
    else:
        yield room("data folder", home)


def room(name: str, folder: Path) -> Finding:
    free = shutil.disk_usage(folder).free
    detail = f"{folder}, with {free / 10**9:,.1f} GB free."
    if free >= _LITTLE_ROOM:
        return Finding(name, "pass", detail)
    remedy = "Free some room, or move it to a larger disk: a full disk takes no more reviews or images."
    return Finding(name, "warn" if free >= _NO_ROOM else "fail", detail, remedy)


def sandbox() -> Iterator[Finding]:
    if (found := isolation()) != NO_ISOLATION:
        yield Finding("sandbox", "pass", f"{found}.")
        return
    yield Finding(
        "sandbox",
        "warn",
        "There is no isolation, so only built-in and trusted worlds run here.",
        "Unset PIXELPROOF_SANDBOX, and use Linux 5.13 or newer with landlock in /sys/kernel/security/lsm.",
    )


def training() -> Iterator[Finding]:
    if find_spec("peft") and find_spec("torch"):
        yield Finding("training", "pass", "The extra `train` is installed.")
    else:
        yield Finding("training", "pass", "Not on this machine, which lacks the optional extra `train`.")
