"""Sets other people's and other agents' words into Markdown, so that they cannot pass for the task's own."""

import json
import re

from pixelproof.engine.sandbox.process import UNPRINTABLE


def quoted(text: str, longest: int = 400) -> str:
    """One line, as a JSON string in a code span."""
    line = " ".join(UNPRINTABLE.sub(" ", text).split())
    shown = line if len(line) <= longest else f"{line[:longest]}..."
    return "`" + json.dumps(shown, ensure_ascii=False).replace("`", "\\u0060") + "`"


def fenced(text: str, longest: int = 8000) -> str:
    """A block whose lines all start with a bar, so that none of them closes it or reads as a heading."""
    shown = text if len(text) <= longest else f"{text[:longest]}..."
    lines = (UNPRINTABLE.sub("?", line) for line in shown.strip().splitlines())
    return "\n".join(["```text", *(f"| {line}".rstrip() for line in lines), "```"])


def folder_name(world_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", world_id)[:100].strip("_-") or "world"
