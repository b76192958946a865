"""Files on their way in or out over HTTP. Callers know them by a token, and never by a path."""

import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from pixelproof.errors import InputError

KEPT_HOURS = 48
MAX_UPLOAD = 20_000_000_000
TOKEN = "[0-9a-f]{32}"


def new_token() -> str:
    _remove_expired()
    return secrets.token_hex(16)


def folder_of(token: str) -> Path:
    if not re.fullmatch(TOKEN, token):
        raise InputError("That is not the token of an upload or an export.")
    return Path(settings.HOME, "transfers", token)


def receive(*, file: "UploadedFile[bytes]") -> str:
    """Keeps the file in a folder of its own, so that the paths in a table can reach nothing else."""
    if (file.size or 0) > MAX_UPLOAD:
        raise InputError(f"An upload holds up to {MAX_UPLOAD // 10**9} GB. Use `pixelproof import` for more.")
    token = new_token()
    stem, dot, suffix = re.sub(r"[^\w .-]", "_", file.name or "").strip(". ").rpartition(".")
    folder_of(token).mkdir(parents=True)
    with (folder_of(token) / (f"{stem[:50]}{dot}{suffix[:10]}" or "upload")).open("wb") as kept:
        kept.writelines(file.chunks())
    return token


def file_of(token: str) -> Path:
    for path in folder_of(token).glob("*"):
        if path.is_file():
            return path
    raise InputError(
        f"The file is gone: it is kept until it is imported, and for {KEPT_HOURS} hours at most."
    )


def discard(token: str) -> None:
    shutil.rmtree(folder_of(token), ignore_errors=True)


def _remove_expired() -> None:
    for folder in Path(settings.HOME, "transfers").glob("*"):
        with suppress(FileNotFoundError):  # another process was quicker
            if folder.stat().st_mtime < time.time() - KEPT_HOURS * 3600:
                shutil.rmtree(folder, ignore_errors=True)
