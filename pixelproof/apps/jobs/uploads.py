"""Files on their way in or out over HTTP. They lie in the store, and callers know them by a token."""

import hashlib
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from django.core.files import File

from pixelproof.errors import InputError
from pixelproof.infrastructure.storage import store
from pixelproof.params import Params

P = TypeVar("P", bound=Params)
KEPT_HOURS = 48
MAX_UPLOAD = 20_000_000_000
TOKEN = "[0-9a-f]{32}"
_FOLDER = "transfers"
_HASHED = 16


def new_token() -> str:
    _remove_expired()
    return secrets.token_hex(16)


def receive(*, file: "File[bytes]") -> str:
    """Keeps the file in a folder of its own, so that the paths in a table can reach nothing else."""
    if (file.size or 0) > MAX_UPLOAD:
        raise InputError(f"An upload holds up to {MAX_UPLOAD // 10**9} GB. Use `pixelproof import` for more.")
    # The token starts with the hash of the content, so that a file which is sent twice is known to be the same.
    content = hashlib.sha256()
    for chunk in file.chunks():
        content.update(chunk)
    token = content.hexdigest()[:_HASHED] + new_token()[_HASHED:]
    stem, dot, suffix = re.sub(r"[^\w .-]", "_", file.name or "").strip(". ").rpartition(".")
    store.save(f"{folder_of(token)}/{f'{stem[:50]}{dot}{suffix[:10]}' or 'upload'}", file)
    return token


def keep(*, token: str, path: Path) -> None:
    store.move_in(f"{folder_of(token)}/{path.name}", path)


def exists(token: str) -> bool:
    return any(store.walk(folder_of(token)))


def name_of(token: str) -> str:
    return PurePosixPath(_stored_name(token)).name


def path_of(token: str) -> Path:
    """What a job's parameters hold for an upload. The worker gives the handler a local copy in its place."""
    return Path(_stored_name(token))


def token_in(path: Path | None) -> str:
    return path.parent.name if path else ""


def content_of(path: Path) -> str:
    """The same for two uploads of one file."""
    return f"{token_in(path)[:_HASHED]}/{path.name}"


def open_file(token: str) -> IO[bytes]:
    return store.open(_stored_name(token))


@contextmanager
def local_copy(token: str) -> Iterator[Path]:
    with store.local_copy(_stored_name(token)) as path:
        yield path


@contextmanager
def fetched(params: P) -> Iterator[P]:
    """For work that a request does itself. An upload goes once its work is done."""
    with local_copies(params) as local:
        yield local
    discard_files(params)


@contextmanager
def local_copies(params: P) -> Iterator[P]:
    """The parameters, with a file on this machine in place of each upload."""
    with ExitStack() as stack:
        files = params.files().items()
        yield params.but(**{name: stack.enter_context(local_copy(token_in(path))) for name, path in files})


def discard_files(params: Params) -> None:
    for path in params.files().values():
        discard(token_in(path))


def discard(token: str) -> None:
    store.delete_folder(folder_of(token))


def folder_of(token: str) -> str:
    if not re.fullmatch(TOKEN, token):
        raise InputError("That is not the token of an upload or an export.")
    return f"{_FOLDER}/{token}"


def _stored_name(token: str) -> str:
    for name, _ in store.walk(folder_of(token)):
        return name
    raise InputError(
        f"The file is gone: it is kept until it is imported, and for {KEPT_HOURS} hours at most."
    )


def _remove_expired() -> None:
    for name, written in list(store.walk(_FOLDER)):
        if written < time.time() - KEPT_HOURS * 3600:
            store.delete_folder("/".join(name.split("/")[:2]))
