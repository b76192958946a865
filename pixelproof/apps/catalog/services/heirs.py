"""Leads from a retired instance to the one that asks its question today, which keeps what was said about it."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import F

from pixelproof.apps.catalog.models import Dataset, Instance


class Heir(NamedTuple):
    id: int
    same_key: bool  # then verdicts hold for it too, and not only blind answers


def heirs_of(dataset: Dataset, at: datetime | None = None) -> dict[int, Heir]:
    """By the id of each retired instance that has one. With `at`, in the version that the dataset had then."""
    # Adding 0 makes SQLite take the index of successors, and not walk the dataset.
    rows = Instance.objects.filter(previous__gt=0).alias(home=F("dataset") + 0).filter(home=dataset.pk)
    if not (
        links := sorted(
            rows.exclude(change=Instance.Change.CHANGED).values_list(
                *("pk", "previous", "added_in", "retired_in", "answer", "accepted_answers"),
                *("previous__answer", "previous__accepted_answers"),
            )
        )
    ):
        return {}
    number = dataset.version_before_updates(at) or dataset.version_number
    last: dict[int, tuple[int, list[object]]] = {}  # by an instance's id, its heir with that one's key
    found = {}
    for pk, previous, added_in, retired_in, *keys in reversed(links):
        if added_in <= number and not 0 < retired_in <= number:
            last[pk] = pk, keys[:2]
        if pk in last:
            heir, key = last[previous] = last[pk]
            found[previous] = Heir(heir, key == keys[2:])
    return found
