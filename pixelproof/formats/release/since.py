"""Compares a release with the one before it, row by row, as those who use them would."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pixelproof.formats.pairing import Outline, Wording, pair_changed, pair_same
from pixelproof.formats.writing.huggingface import read_metadata

CHANGES = "changes.jsonl"
MEANINGS = {
    "unchanged": "The same images, question, options and answers",
    "rekeyed": "Only the answers differ, so a model's replies can be scored again",
    "changed": "The images, the question or the options differ, so a model must be asked again",
    "added": "New in this release",
    "removed": "Gone from the source, or left out since",
}


class _Row(NamedTuple):
    outline: Outline
    wording: Wording
    answer: str


def compare(earlier: Path | zipfile.Path, later: Path, pixels: Mapping[str, str]) -> list[dict[str, Any]]:
    """A line for each row that differs between two releases, or has another id.

    `pixels` gives the hash of each image file's pixels, since one release may hold originals and the other not.
    """
    old, new = (
        {at: _row(said, pixels) for at, said in enumerate(read_metadata(release / "imagefolder"))}
        for release in (earlier, later)
    )
    same = pair_same(*({at: row.outline for at, row in rows.items()} for rows in (old, new)))
    kept = set(same.values())
    changed = pair_changed(
        {at: row.wording for at, row in old.items() if at not in kept},
        {at: row.wording for at, row in new.items() if at not in same},
        ids_hold=bool(same) and all(new[now].outline.id == old[was].outline.id for now, was in same.items()),
        shared=(part for at in same for part in new[at].wording[1:]),
    )
    found = []
    for at, row in new.items():
        if (was := old.get(same.get(at, changed.get(at, -1)))) is None:
            found.append(_line("added", row, None))
        elif at in changed or was.outline.key != row.outline.key:
            found.append(_line("changed" if at in changed else "rekeyed", row, was))
        elif was.outline.id != row.outline.id:
            found.append(_line("unchanged", row, was))
    kept.update(changed.values())
    return found + [_line("removed", None, row) for at, row in old.items() if at not in kept]


def _row(said: Mapping[str, Any], pixels: Mapping[str, str]) -> _Row:
    files = filter(None, [said.get("image_sha256"), *_listed(said.get("more_image_sha256"))])
    images = tuple(pixels.get(each, each) for each in files)
    content = hash((images, said["question"], *_listed(said.get("options"))))
    key = hash((said["answer"], *_listed(said.get("accepted_answers"))))
    outline = Outline(said["id"], content, key, said.get("task", ""))
    return _Row(
        outline, Wording(said.get("supersedes") or said["id"], images, said["question"]), said["answer"]
    )


def _listed(cell: Any) -> list[str]:
    """An image folder holds some lists as JSON in a text."""
    return list((json.loads(cell) if cell and isinstance(cell, str) else cell) or ())


def _line(change: str, new: _Row | None, old: _Row | None) -> dict[str, Any]:
    ids = {"id": new and new.outline.id, "earlier_id": old and old.outline.id}
    return {"change": change, **ids, "answer": new and new.answer, "earlier_answer": old and old.answer}
