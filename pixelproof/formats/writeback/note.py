"""What goes to a benchmark's maintainers beside its tables: the patch, a note, and what could not be written."""

import re
from collections import Counter
from pathlib import Path

from pixelproof.errors import first_few
from pixelproof.formats.writeback.source import Written
from pixelproof.markup import counted

PATCH, NOTE, UNWRITTEN = "corrections.patch", "pull-request.md", "not-written.txt"
_LISTED = 20
_KINDS = {
    "corrected": "Keys corrected",
    "labelled": "First labels",
    "rewritten": "Questions rewritten",
    "dropped": "Invalid questions dropped",
}


def write_companions(written: Written, out: Path) -> None:
    """Each only if it has something to say."""
    if patches := [each for each in written.patches.values() if each is not None]:
        with (out / PATCH).open("wb") as file:
            file.writelines(piece for patch in patches for piece in patch)
    if written.unwritten:
        lines = (" ".join(f"{key}: {why}".split()) + "\n" for key, why in written.unwritten.items())
        (out / UNWRITTEN).write_text("".join(lines), "utf-8")
    if written.mends or written.unwritten:
        (out / NOTE).write_text(_note(written), "utf-8")


def _note(written: Written) -> str:
    kinds = Counter(mend.kind for mend in written.mends)
    parts = [f"# Mend {counted(len({*written.unwritten, *(each.id for each in written.mends)}), 'question')}"]
    if written.mends:
        counts = " ".join(f"{words}: {kinds[kind]:,}." for kind, words in _KINDS.items() if kinds[kind])
        parts.append(
            f"{counts} Every other question is as it was, and may never have been checked. "
            "Other columns that repeat an answer, such as a worked solution, were not changed."
        )
        said = [
            (f"{each.id} ({each.file}, row {each.row})", f"{each.in_words} {each.reason}")
            for each in written.mends
        ]
        parts.append(_listed(said, "the diff"))
    if whole := [_plain(name) for name, patch in written.patches.items() if patch is None]:
        parts.append(f"These files are not text, so they are replaced whole: {', '.join(first_few(whole))}.")
    if written.unwritten:
        parts += ["## What the files cannot hold", _listed(list(written.unwritten.items()), UNWRITTEN)]
    return "\n\n".join(parts) + "\n"


def _listed(said: list[tuple[str, str]], rest_in: str) -> str:
    lines = [f"- {_plain(key)}: {_plain(words)}" for key, words in said[:_LISTED]]
    return "\n".join(lines + [f"- and {len(said) - _LISTED:,} more, in {rest_in}"] * (len(said) > _LISTED))


def _plain(text: str) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>&$~#@|]", r"\\\g<0>", " ".join(text.split()))
