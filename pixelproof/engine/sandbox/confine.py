"""Confines the calling process for good, with the Linux kernel alone: Landlock, seccomp, no privileges."""

import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pixelproof.engine.sandbox import landlock, libc, seccomp

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _SIGKILL = 1, 38, 9
_CAPABILITY_VERSION = 0x20080522


@dataclass(frozen=True)
class Policy:
    """A path stands for everything beneath it too."""

    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    hide: tuple[Path, ...] = ()  # left out of any `read` path that they lie beneath
    programs: bool = False  # may start threads, processes and other programs, which stay confined
    network: bool = False  # may use IP sockets; only with `programs`


def available() -> bool:
    return sys.platform == "linux" and landlock.abi() > 0 and seccomp.available()


def gaps(policy: Policy) -> list[str]:
    """What this kernel cannot enforce. Without `programs`, seccomp makes up for an old Landlock."""
    needs = {
        landlock.REFER_ABI: (
            "cannot rename or link a file into another folder (mv copies it, os.rename and some tools fail)"
        ),
        landlock.TRUNCATE_ABI: "can empty files outside it",
        landlock.SIGNAL_ABI: "can signal processes",
    }
    return [gap for version, gap in needs.items() if policy.programs and landlock.abi() < version]


def confine(policy: Policy) -> None:
    """Call it while the process has one thread. It raises OSError unless all of it took hold."""
    hidden = [path.resolve() for path in policy.hide]
    readable = [part for path in policy.read for part in _without(path.resolve(), hidden)]
    libc.call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    landlock.restrict(read=readable, write=policy.write)
    libc.call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    seccomp.restrict(network=policy.network, programs=policy.programs)


def die_with_parent() -> None:
    """Has the kernel kill this process when the thread that started it ends."""
    libc.call("prctl", _PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)


def _without(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds something hidden gives way to its other entries."""
    beneath = [secret for secret in hidden if secret.parts[: len(path.parts)] == path.parts]
    if not beneath:
        yield path
    elif path not in beneath:
        with suppress(OSError):
            for entry in path.iterdir():
                if not entry.is_symlink():
                    yield from _without(entry, beneath)
