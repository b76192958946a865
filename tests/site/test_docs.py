import re
from pathlib import Path

import click

from pixelproof.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def commands(group=main, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}", command


def test_every_command_is_documented_and_takes_json():
    manual = "\n".join(page.read_text() for page in PAGES)
    assert [name for name, _ in commands() if not re.search(rf"(`|pixelproof ){name}\b", manual)] == []
    assert [
        name for name, command in commands() if not any("--json" in each.opts for each in command.params)
    ] == []


def test_every_setting_is_documented():
    source = "\n".join(path.read_text() for path in (ROOT / "pixelproof").rglob("*.py"))
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert {
        name for name in re.findall(r'"(PIXELPROOF_\w+)"', source) if f"`{name}`" not in reference
    } == set()


def test_every_link_in_the_docs_leads_to_a_file():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
