"""Copies a world out of a workspace. We have rights that the agent lacks, so no link is ever followed."""

import errno
import os
import re
import stat
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from pixelproof.engine.settings import candidate_field
from pixelproof.engine.source import FILES, WorldSource
from pixelproof.errors import InputError

_MAX_BYTES = 2**20 + 1  # one more than the loader takes, so that it reports the limit


def copy_world(workspace: Path, folder: Path, mask: Callable[[str], str] = str) -> WorldSource | None:
    """None where the folder is absent or empty. Raises InputError if what it holds cannot be taken."""
    if ".." in folder.parts:
        raise InputError(f"{folder} is not in the workspace.")
    with tempfile.TemporaryDirectory(prefix="pixelproof-") as temporary, ExitStack() as opened:
        copy = Path(temporary).resolve() / "copy"
        try:
            place = _enter(workspace, None, opened)
            for part in folder.parts:
                place = _enter(part, place, opened)
            with os.scandir(place) as entries:
                if all(entry.name.startswith(".") for entry in entries):
                    return None
            _copy_files(place, copy)
            with suppress(FileNotFoundError):
                _copy_files(_enter("world", place, opened), copy / "world")
            source = WorldSource.from_folder(copy)
            files = {name: mask(text) for name, text in source.files.items()}
            return _named(WorldSource.from_files(mask(source.id), files))
        except FileNotFoundError:
            return None
        except OSError as error:
            problem = {errno.ELOOP: "is a link", errno.ENOTDIR: "is a link or a file, not a folder"}
            reason = problem.get(error.errno or 0, f"cannot be read: {error.strerror}")
            raise InputError(f"{folder}: {error.filename} {reason}. Only plain files are taken.") from None
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(folder))) from None


def _enter(name: str | Path, parent: int | None, opened: ExitStack) -> int:
    descriptor = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    opened.callback(os.close, descriptor)
    return descriptor


def _copy_files(place: int, copy: Path) -> None:
    copy.mkdir()
    for name in FILES:
        with suppress(FileNotFoundError), ExitStack() as opened:
            # Without O_NONBLOCK, opening a named pipe would wait for ever.
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=place)
            opened.callback(os.close, descriptor)
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                raise InputError(f"{copy / name} is not a plain file.")
            (copy / name).write_bytes(os.pread(descriptor, _MAX_BYTES, 0))


def _named(source: WorldSource) -> WorldSource:
    if candidate_field(source.files, "candidate_id"):
        return source
    title = WorldSource.from_files("world", source.files).settings.title
    world_id = re.sub(r"[^a-z0-9]+", "_", title.lower())[:60].strip("_") or "world"
    return replace(WorldSource.from_files("world", source.files), id=world_id)
