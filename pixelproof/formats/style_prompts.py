"""Reads a user's own prompts for restyling."""

import tomllib
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.tables.encoding import read_text
from pixelproof.vlm.styles import check_prompts


def read_prompts(path: Path) -> dict[str, str]:
    """From a TOML file of `task = "prompt"` lines."""
    try:
        prompts = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path.name} must be TOML with lines such as maze = "prompt": {error}') from None
    if not prompts:
        raise InputError(f"{path.name} holds no prompts.")
    check_prompts(prompts)
    return prompts
