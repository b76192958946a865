"""Remembers the rows that an import left out, each with its place among those that it kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pixelproof.apps.catalog.models import Dataset, LeftOutRow
from pixelproof.apps.catalog.services.versions import in_source_order


class SkippedRow(NamedTuple):
    file: str
    row: int
    part: int = 0
    key: str = ""
    split: str | None = None  # None where the row could not be read, so that its neighbour's is taken


def remember_left_out(dataset: Dataset, skipped: Sequence[SkippedRow]) -> None:
    """The kept rows are stored already. Importing the same source again adds nothing."""
    if skipped:
        known = Counter(dataset.left_out_rows.values_list("key", "split", "after"))
        new = Counter(_placed(dataset, skipped)) - known
        LeftOutRow.objects.bulk_create(
            LeftOutRow(dataset=dataset, key=key, split=split, after=after)
            for key, split, after in new.elements()
        )


def _placed(dataset: Dataset, skipped: Sequence[SkippedRow]) -> Iterator[tuple[str, str, str]]:
    waiting = defaultdict(list)
    for each in sorted(skipped, key=itemgetter(0, 1, 2), reverse=True):
        waiting[each.file].append(each)

    def placed(each: SkippedRow) -> tuple[str, str, str]:
        texts = (each.key, split if each.split is None else each.split)
        key, own = (text if text.isprintable() and len(text) <= 200 else "" for text in texts)
        return key, own, last

    rows = in_source_order(dataset.instances.filter(supersedes=None), "key", "extra__split")
    last = split = ""
    for file, members in groupby(rows, itemgetter(1)):
        own_file = waiting.pop(file, [])
        for _, _, row, part, key, named in members:
            split = str(named or "")
            while own_file and (own_file[-1].row, own_file[-1].part) < (row or 0, part):
                yield placed(own_file.pop())
            last = key
        yield from map(placed, reversed(own_file))
    # What is left lies in files of which nothing was kept.
    yield from (placed(each) for rest in waiting.values() for each in reversed(rest) if each.key)
