from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from pixelproof.logs import without_secrets


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["pass", "warn", "fail"]
    detail: str
    remedy: str = ""


def look(name: str, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """One check that breaks must not hide the others, and a service's message may quote a password."""
    found: list[Finding] = []
    try:
        found.extend(check())
    except Exception as error:
        detail = f"The check broke off with {type(error).__name__}: {error}"
        found.append(Finding(name, "fail", detail, "Mend that, then run this again."))
    return [Finding(f.name, f.status, " ".join(without_secrets(f.detail).split()), f.remedy) for f in found]
