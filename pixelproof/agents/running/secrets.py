"""Masks secrets: the values that we hand to the agent, and whatever is shaped like a key."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import quote

MASK = "[masked]"
_SHORTEST = 8  # shorter values are switches such as 1 or true, unless the name says otherwise
_SECRET_NAME = re.compile("key|token|secret|pass|credential|auth|cookie|refresh|access", re.IGNORECASE)
_LOGIN_BYTES, _LOGIN_FILES = 2**16, 50
_SETTING = re.compile(r"""([\w-]{1,80})["']?[ \t]*[:=][ \t]*["']?([^\s"',]{8,})""")
_TOKEN = re.compile(r"[\w.+/=~-]{20,}")
_SHAPES = re.compile(
    r"""
    \b(?:sk-|ghp_|gho_|github_pat_|hf_|xai-|gsk_|AIza)[\w-]{16,}
    | \bAKIA[A-Z0-9]{16}\b
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*     # a JSON web token
    | (?<=Bearer\ )[\w.+/=~-]{12,}
    | (?<=://)[^\s/:@]{0,200}:[^\s/@]{1,200}(?=@)   # a login in an address
    """,
    re.VERBOSE,
)


class Secrets:
    def __init__(self, variables: Mapping[str, str], named_paths: Iterable[Path] = ()) -> None:
        named = {value for name, value in variables.items() if _SECRET_NAME.search(name) and len(value) >= 4}
        others = {value for value in variables.values() if len(value) >= _SHORTEST}
        logins = {secret for path in named_paths for secret in _in_login_files(path)}
        self._all = _forms(named | others | logins)
        self._certain = _forms({value for value in named | others | logins if _is_certain(value, named)})

    def mask(self, text: str) -> str:
        return _SHAPES.sub(MASK, _without(self._all, text))

    def mask_source(self, text: str) -> str:
        """A world's code is stored and published. A short value may be an ordinary word there, so it stays."""
        return _without(self._certain, text)


def _is_certain(value: str, named: set[str]) -> bool:
    return len(value) >= 16 or (value in named and len(value) >= _SHORTEST and not value.isalpha())


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


def _forms(values: set[str]) -> list[str]:
    """As programs print them, the longest first. A transcript is masked line by line, so each line counts."""
    forms = set()
    for value in values:
        data = value.encode(errors="replace")
        forms |= {value, json.dumps(value)[1:-1], quote(data, safe="")}
        forms |= {line.strip() for line in value.splitlines() if len(line.strip()) >= _SHORTEST}
        if len(value) >= _SHORTEST:
            # The second is what stays the same when a line end follows it.
            forms |= {base64.b64encode(each).decode() for each in (data, data[: len(data) // 3 * 3])}
    return sorted(forms, key=lambda form: (-len(form), form))


def _in_login_files(path: Path) -> Iterator[str]:
    """From a named file, or those directly in a named folder that are called as logins are."""
    with suppress(OSError):
        inside = (file for file in path.glob("*") if _SECRET_NAME.search(file.name))
        for file in islice(inside, _LOGIN_FILES) if path.is_dir() else [path]:
            if file.is_file() and file.stat().st_size <= _LOGIN_BYTES and file.suffix not in (".py", ".js"):
                text = file.read_text(errors="replace")
                yield from (value for name, value in _SETTING.findall(text) if _SECRET_NAME.search(name))
                yield from (token for token in _TOKEN.findall(text) if re.search(r"\d", token))
                if len(text.split()) == 1 and len(text.strip()) >= _SHORTEST:
                    yield text.strip()
