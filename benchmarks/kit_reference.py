"""Writes the signatures in docs/kit.md, from the same outline of the kit that agents are given."""

import re
from pathlib import Path

from pixelproof.agents.kit_guide import kit_guide

PAGE = Path(__file__).resolve().parent.parent / "docs" / "kit.md"
HEADING = "## Signatures\n"
MODULE = re.compile(
    r"^## `pixelproof\.kit\.([\w.]+)`\n\n(.*?)\n.*?```python\n(.*?)\n```", re.MULTILINE | re.DOTALL
)


def page() -> str:
    """The page as it should be: its own text down to the heading, and then each module."""
    prose = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    modules = [_module(*found) for found in sorted(MODULE.findall(kit_guide()))]
    note = "`python -m benchmarks.kit_reference` writes this part. The docstrings say more."
    return "\n\n".join([f"{prose}{HEADING}\n{note}", *modules]) + "\n"


def _module(name: str, summary: str, outline: str) -> str:
    constants = re.findall(r"^([A-Z_]+)\b[^=\n]*=", outline, re.MULTILINE)
    lines = [line.partition("  # ")[0] for line in outline.splitlines() if not re.match(r"[A-Z]", line)]
    code = "\n".join([", ".join(constants), *lines]).strip()
    code = re.sub(r"@property\s+def (\w+)\(self\) ->", r"\1:", code)
    code = re.sub(r"@.*\n|\bdef |\bself\b(, )?| -> None", "", code)
    return f"**`{name}`**: {summary}\n\n```text\n{code}\n```"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
