"""What the commands that run a world share: finding it, and showing its failures."""

import re
import tempfile
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from pixelproof.cli.catalogue import catalogued_source
from pixelproof.engine.library import bundled_world
from pixelproof.engine.results import Failure, to_json
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError

trust_option = click.option(
    "--trust", is_flag=True, help="Where there is no sandbox, run the code anyway, with your own rights."
)


def find_world(name: str) -> WorldSource:
    """WORLD is a folder, a built-in id or a catalogued id. A folder comes first: it is the author's copy."""
    folder = Path(name)
    if (folder / "renderer.py").exists() or (folder / "world" / "renderer.py").exists():
        return WorldSource.from_folder(folder)
    if source := bundled_world(name):
        return source
    if re.fullmatch(r"[^\W_][\w.-]*", name) and (source := catalogued_source(name)):
        return source
    if name and folder.exists():
        return WorldSource.from_folder(folder)
    raise InputError(f"There is no world or folder called {name!r}. See `pixelproof worlds list`.")


class Evidence:
    """Saves the images of failures in a new temporary folder, for an author or an agent to open."""

    def __init__(self, world_id: str) -> None:
        self._world_id = world_id
        self._folder: Path | None = None

    def save(self, failures: Sequence[Failure]) -> list[dict[str, Any]]:
        """The failures as JSON, each with the path of its `image`, or null."""
        return [to_json(failure) | {"image": self._save(failure)} for failure in failures]

    def _save(self, failure: Failure) -> str | None:
        if failure.png is None:
            return None
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix=f"pixelproof-{self._world_id:.40}-"))
        path, copy = self._folder / f"{failure.check}-{failure.seed}.png", 1
        while path.exists():
            copy += 1
            path = path.with_name(f"{failure.check}-{failure.seed}-{copy}.png")
        path.write_bytes(failure.png)
        return str(path)


def describe_failures(failures: Sequence[dict[str, Any]]) -> list[str]:
    """Paragraphs for saved failures. A traceback is shown the first time only."""
    paragraphs, shown = [], set()
    for failure in failures:
        seed = "" if failure["seed"] is None else f", seed {failure['seed']}"
        lines = [f"\n{failure['check']}{seed}: {failure['message']}"]
        if failure["image"]:
            lines.append(f"  Image: {failure['image']}")
        if failure["traceback"] and failure["traceback"] not in shown:
            shown.add(failure["traceback"])
            lines.append(textwrap.indent(failure["traceback"].rstrip(), "  "))
        paragraphs.append("\n".join(lines))
    return paragraphs
