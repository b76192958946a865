"""A version of a world: its source files, read without running any of them."""

import hashlib
import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.util import decode_source
from pathlib import Path
from typing import Self

from pixelproof.engine.settings import Settings, candidate_field, read_settings
from pixelproof.errors import InputError

MODULES = ("renderer.py", "oracle.py", "prompts.py")
PROOF = "proof.py"
FILES = (*MODULES, PROOF, "world.toml", "candidate.json")
_MAX_FILE_BYTES = 2**20


@dataclass(frozen=True)
class WorldSource:
    id: str
    files: dict[str, str] = field(repr=False)  # a missing module is for the contract check to report
    digest: str  # of all but the proof, which changes no image, question or answer
    settings: Settings
    folder: Path | None = field(default=None, compare=False)  # kept so that the sandbox can hide it

    @classmethod
    def from_files(cls, world_id: str, files: Mapping[str, str]) -> Self:
        # Line ends and byte-order marks differ between checkouts of the same version.
        named = {n: re.sub(r"\r\n?", "\n", files[n].removeprefix("\ufeff")) for n in FILES if n in files}
        versioned = {name: text for name, text in named.items() if name != PROOF}
        digest = hashlib.sha256(json.dumps(versioned).encode()).hexdigest()
        return cls(world_id, named, digest, read_settings(named, default_title=world_id))

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """The files lie in the folder or in its `world/`. The id is `candidate_id` or the folder's name."""
        folder = folder.resolve()
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
        if folder.name == "world" and (folder.parent / "candidate.json").exists():
            folder = folder.parent
        places = [folder / "world", folder]
        # The modules come from one place; a stray script of the same name in the other is not the world's.
        places.sort(key=lambda place: -sum((place / name).exists() for name in MODULES))
        files = {}
        for name in FILES:
            found = [
                p / name for p in (places[:1] if name.endswith(".py") else places) if (p / name).exists()
            ]
            if found:
                files[name] = _read(found[0], folder)
        if not files.keys() & MODULES:
            raise InputError(f"{folder} holds no world: it has none of {', '.join(MODULES)}.")
        name = candidate_field(files, "candidate_id") or folder.name
        world_id = re.sub(r"[^\w.-]+", "_", name).strip("._-")[:100] or "world"
        return replace(cls.from_files(world_id, files), folder=folder)


def _read(path: Path, folder: Path) -> str:
    # An agent could leave a link to a file that only we can read, and its text would be stored and shown.
    if not path.resolve().is_relative_to(folder) or not path.is_file():
        raise InputError(f"{path} must be a plain file inside the world's folder.")
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {_MAX_FILE_BYTES:,} bytes.")
    data = path.read_bytes()
    try:
        # Windows PowerShell saves UTF-16, which Python itself does not take as source.
        text = data.decode("utf-16") if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else decode_source(data)
        text.encode()  # a declared encoding can give lone surrogates, which no database stores
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: it holds a null byte.")
    return text
