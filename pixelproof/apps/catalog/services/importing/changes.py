"""Tells what an update does: how many rows are of each kind, and the first of each side by side."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.importing.comparing import ADDED, CHANGED, REKEYED, REMOVED, Difference
from pixelproof.apps.catalog.services.importing.preview import thumbnail
from pixelproof.apps.catalog.services.importing.staging import Staged
from pixelproof.apps.catalog.services.versions import RowChange, Side
from pixelproof.infrastructure.planning import one_of
from pixelproof.markup import counted

_MOST_LISTED = 50  # of each kind
_MOST_PRINTED = 10
_KINDS = (REKEYED, CHANGED, ADDED, REMOVED)


@dataclass(frozen=True)
class Changes:
    version: int  # the dataset's, after the update
    earlier_version: int
    counts: Mapping[str, int]
    renumbered: int  # unchanged rows that have another id
    annotated: int  # unchanged rows whose extra columns differ
    returned: int  # added or changed rows that the dataset had before, and that keep what was said about them
    ruled: int  # changed rows that had a ruling
    rows: Sequence[RowChange]

    def summary(self, dataset: str, *, dry_run: bool) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())
        if self.version == self.earlier_version:
            return f"No row of {dataset!r} differs, so it stays at version {self.version}: {counts}."
        sentences = [
            f"{'Would update' if dry_run else 'Updated'} {dataset!r} to version {self.version}: {counts}."
        ]
        if self.renumbered:
            sentences.append(f"Unchanged, but under another id: {self.renumbered:,}.")
        if self.annotated:
            sentences.append(f"Unchanged, but with other extra columns: {self.annotated:,}.")
        if self.returned:
            sentences.append(
                f"Known from earlier, with their reviews, rulings and replies: {self.returned:,}."
            )
        if self.ruled:
            sentences.append(
                f"Changed, and ruled on before: {self.ruled:,}. "
                "Such a ruling stays with the old row, unless options were only reordered or added."
            )
        return " ".join(sentences)

    def lines(self) -> Iterator[str]:
        for kind in _KINDS:
            listed = [row for row in self.rows if row.kind == kind][:_MOST_PRINTED]
            yield from map(str, listed)
            if more := self.counts[kind] - len(listed):
                yield f"and {counted(more, f'more {kind} row')}"

    def as_json(self) -> dict[str, Any]:
        about = {
            name: getattr(self, name)
            for name in ("version", "earlier_version", "renumbered", "annotated", "returned", "ruled")
        }
        rows = [row.as_json() for row in self.rows]
        return {**self.counts, **about, "differences": rows}


def changes_in(dataset: Dataset, staged: Staged, difference: Difference, *, with_thumbnails: bool) -> Changes:
    met, listed = Counter[str](), {}
    for place, successor in difference.successors.items():
        met[successor.kind] += 1
        if successor.kind in _KINDS and met[successor.kind] <= _MOST_LISTED:
            listed[place] = successor
    removed = difference.removed[:_MOST_LISTED]
    old = Instance.objects.defer("scene", "extra").in_bulk(
        [*removed, *(each.replaces for each in listed.values() if each.replaces)]
    )
    rows = [RowChange(REMOVED, Side.of(old[pk]), None) for pk in removed]
    wanted = islice(staged.instances, max(listed, default=-1) + 1)
    new = {at: dict(zip(staged.columns, row, strict=True)) for at, row in enumerate(wanted) if at in listed}
    shown = {sha256 for row in new.values() for sha256 in _images(row)} if with_thumbnails else set()
    thumbnails = {
        sha256: thumbnail(each) for sha256, each in (staged.pictures if shown else ()) if sha256 in shown
    }
    for place, each in listed.items():
        before = Side.of(old[each.replaces]) if each.replaces else None
        rows.append(RowChange(each.kind, before, _side(each.key, new[place], thumbnails)))
    changed = [
        each.replaces for each in difference.successors.values() if each.kind == CHANGED and each.replaces
    ]
    number = dataset.version_number
    return Changes(
        version=number + difference.makes_a_version,
        earlier_version=number,
        counts=difference.counts,
        renumbered=len(difference.renamed),
        annotated=len(difference.annotated),
        returned=sum(each.previous != each.replaces for each in difference.successors.values()),
        ruled=Instance.objects.filter(one_of("pk", changed)).exclude(ruling="").count(),
        rows=sorted(rows, key=lambda row: _KINDS.index(row.kind)),
    )


def _side(key: str, row: Mapping[str, Any], thumbnails: Mapping[str, str]) -> Side:
    images, answers = _images(row), list(dict.fromkeys([row["answer"], *json.loads(row["accepted_answers"])]))
    own = {each: thumbnails[each] for each in images if each in thumbnails}
    return Side(key, images, row["question"], json.loads(row["options"]), answers, thumbnails=own)


def _images(row: Mapping[str, Any]) -> list[str]:
    return [row["image_id"], *json.loads(row["more_images"])] if row["image_id"] else []
