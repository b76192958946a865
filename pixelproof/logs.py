"""The log of every process: plain or JSON lines on standard error, without tokens or passwords."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from pixelproof.errors import InputError

_HIDDEN = "[hidden]"
_URL_PASSWORD = re.compile(r"(://[^\s:/@]*:)(?!PASSWORD@)([^\s/]+)(?=@)")  # but our own examples
_LINK = re.compile(r"(/(?:r|join)/)[\w-]+")  # also one that was cut short
_TOKEN = re.compile(r"(?<![0-9a-f])[0-9a-f]{40,63}(?![0-9a-f])")  # a reviewer's or the API's, but no SHA-256
_SECRET_NAME = re.compile(r"(KEY|SECRET|PASSWORD|TOKEN)$")
_SHORTEST_SECRET = 8  # a shorter one would blank out ordinary words


def without_secrets(text: str) -> str:
    """Hides what has the shape of a credential, and the credentials in this process's environment."""
    secrets = set()
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name):
            secrets.add(value)
        elif found := _URL_PASSWORD.search(value):
            secrets |= {found[2], unquote(found[2])}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, _HIDDEN)
    text = _URL_PASSWORD.sub(rf"\1{_HIDDEN}", text)
    return _TOKEN.sub(_HIDDEN, _LINK.sub(rf"\1{_HIDDEN}", text))


class PlainLines(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        request = getattr(record, "request", None)  # Django adds it, and the status
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            "method": getattr(request, "method", None),
            "path": getattr(request, "path", None),
            "status": getattr(record, "status_code", None),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        # Before JSON's escapes, which would change how a password is spelt.
        return json.dumps(
            {
                key: without_secrets(value) if isinstance(value, str) else value
                for key, value in line.items()
                if value is not None
            }
        )


def level() -> str:
    return _choice("PIXELPROOF_LOG_LEVEL", "warning", "info", "error").upper()


def configuration() -> dict[str, Any]:
    formatter = {"plain": PlainLines, "json": JsonLines}[_choice("PIXELPROOF_LOG_FORMAT", "plain", "json")]
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": f"{__name__}.{formatter.__name__}"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["stderr"], "level": level()},
        "loggers": {
            "django": {"handlers": [], "level": "ERROR"},  # its warnings are every 4xx reply
            "gunicorn.error": {"handlers": [], "propagate": True},  # its own handler would hide nothing
            "axes": {"level": "WARNING"},
        },
    }


def _choice(variable: str, *allowed: str) -> str:
    """The first is the default."""
    given = os.environ.get(variable) or allowed[0]
    if given.lower() not in allowed:
        raise InputError(f"{variable} must be one of {', '.join(allowed)}, not {given!r}.")
    return given.lower()
