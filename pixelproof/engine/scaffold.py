"""The starter world that `worlds new` writes."""

from pathlib import Path

from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError


def write_starter(folder: Path) -> list[str]:
    """Returns the names of the files. It overwrites nothing."""
    files = WorldSource.from_folder(Path(__file__).with_name("starter")).files
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder.")
    if taken := [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return list(files)
