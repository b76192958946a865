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


def anchors(page):
    """As GitHub names a page's headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the project, as a file and an anchor."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_its_heading():
    assert [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_no_page_needs_what_is_not_published():
    unpublished = re.compile(r"\.\./shared|pip install[^\n`#]*\bpixelproof\b")
    assert [page.name for page in PAGES if unpublished.search(page.read_text())] == []
