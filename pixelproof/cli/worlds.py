"""`pixelproof worlds`"""

import shlex
from pathlib import Path

import click

from pixelproof.cli.output import Result, prints_result
from pixelproof.cli.worlds_add import add_worlds
from pixelproof.cli.worlds_preview import preview_world
from pixelproof.engine.library import builtin_worlds
from pixelproof.engine.scaffold import write_starter


@click.group()
def worlds() -> None:
    """List, start, preview and catalogue worlds."""


worlds.add_command(add_worlds)
worlds.add_command(preview_world)


@worlds.command("list")
@prints_result
def list_worlds() -> Result:
    """List the built-in worlds."""
    rows = [
        {
            "id": world.id,
            "profile": world.settings.profile,
            "activevision_task": world.settings.activevision_task,
            "title": world.settings.title,
            "answer_kind": world.settings.answer_kind,
            "difficulties": world.settings.difficulties,
        }
        for world in builtin_worlds()
    ]
    return Result(rows, "\n".join(f"{row['id']:<32}{row['profile'] or '':<20}{row['title']}" for row in rows))


@worlds.command("new")
@click.argument("folder", type=click.Path(path_type=Path))
@prints_result
def new_world(folder: Path) -> Result:
    """Write a starter world, which passes every check, into FOLDER."""
    names = write_starter(folder)
    text = f"Wrote {', '.join(names)} in {folder}.\nNext: pixelproof verify {shlex.quote(str(folder))}"
    return Result({"folder": str(folder.resolve()), "files": names}, text)
