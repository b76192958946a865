"""Hands an uploaded file to readers that take a path."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pixelproof.errors import InputError
from pixelproof.infrastructure.scratch import scratch_folder


@contextmanager
def as_path(upload: Any) -> Iterator[Path]:
    """A temporary copy under the upload's own name, which messages quote."""
    if not upload:
        raise InputError("Choose a file.")
    with scratch_folder() as folder:
        path = folder / (re.sub(r"[^\w. -]", "_", upload.name or "").lstrip(".")[-60:] or "upload")
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path
