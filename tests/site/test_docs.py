import re
from pathlib import Path

from benchmarks import command_reference

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
COMMANDS = {command_reference.name_of(each): each.command for each in command_reference.commands()}


def test_the_reference_of_commands_is_current():
    written = command_reference.PAGE.read_text(encoding="utf-8")
    assert command_reference.page() == written, "Run `python -m benchmarks.command_reference`."


def test_every_command_is_explained_outside_the_reference_and_takes_json():
    manual = "\n".join(page.read_text() for page in PAGES if page != command_reference.PAGE)
    assert [name for name in COMMANDS if not re.search(rf"(`|pixelproof ){name}\b", manual)] == []
    assert [
        name
        for name, command in COMMANDS.items()
        if not any("--json" in each.opts for each in command.params)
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
