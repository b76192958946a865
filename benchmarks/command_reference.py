"""Writes docs/commands.md from the commands themselves, whose options come from their declarations."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from pixelproof.cli.main import main

PAGE = Path(__file__).resolve().parent.parent / "docs" / "commands.md"
_OPENING = """# Commands

Every command also takes `--json`, and `--help` prints its part of this page. The admin and the API offer most of
the same work, and `/api/v1/schema/` gives each option's name in the API. [Reference](reference.md) has the exit codes.
`python -m benchmarks.command_reference` writes this page."""


def commands(group: click.Group = main, parent: click.Context | None = None) -> Iterator[click.Context]:
    """Each command that does work, in the order of its name."""
    parent = parent or click.Context(group, info_name="pixelproof")
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        if command and not command.hidden:
            context = click.Context(command, info_name=name, parent=parent)
            yield from commands(command, context) if isinstance(command, click.Group) else [context]


def name_of(context: click.Context) -> str:
    return context.command_path.removeprefix("pixelproof ")


def page() -> str:
    listed = list(commands())
    index = ["| Command | What it does |", "|---|---|"]
    for each in listed:
        link = f"[`{name_of(each)}`](#{name_of(each).replace(' ', '-')})"
        index.append(f"| {link} | {_text(each.command.get_short_help_str(200))} |")
    return "\n\n".join([_OPENING, "\n".join(index), *map(_section, listed)]) + "\n"


def _section(context: click.Context) -> str:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
    paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    options = (
        each for each in command.params if isinstance(each, click.Option) and "--json" not in each.opts
    )
    records = (each.get_help_record(context) for each in options)
    rows = [f"| `{_cell(flags)}` | {_cell(_text(words))} |" for flags, words in filter(None, records)]
    table = ["\n".join(["| Option | Meaning |", "|---|---|", *rows])] if rows else []
    return "\n\n".join([f"## {name_of(context)}", f"`{usage}`", *map(_text, paragraphs), *table])


def _text(words: str) -> str:
    """On one line, and with nothing outside backticks that Markdown would take for a tag."""
    parts = " ".join(words.replace("\b", "").split()).split("`")
    return "`".join(part if at % 2 else part.replace("<", "&lt;") for at, part in enumerate(parts))


def _cell(text: str) -> str:
    return text.replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
