"""Compares a staged source with a dataset's current rows, and works out what an update would do. It writes nothing."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from operator import itemgetter
from sys import intern
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.importing.staging import Staged
from pixelproof.formats.pairing import Wording, pair_changed, pair_same

Change = Instance.Change
UNCHANGED, REKEYED, CHANGED, ADDED, REMOVED = "unchanged", "rekeyed", "changed", "added", "removed"
_JSON = ("accepted_answers", "extra", "more_images")
_FILED = ("profile", "experiment", "difficulty", "scene_key", "family", "seed", "scene", "decision")
_COMPARED = (
    *("key", "content_hash", "unit", "precision", "answer", "accepted_answers", "tolerance", "task"),
    *("answer_kind", "defect", "extra", "source_file", "source_row", "source_part", *_FILED),
)
_WORDED = ("key", "image_id", "more_images", "question")


class _Row(NamedTuple):
    """Small, as both versions are in memory. It starts as an `Outline` does."""

    id: str
    content: int
    key: int
    task: str
    kind: str  # empty where the source states none
    filed: int  # the other fields by which studies and reports group it
    extra: int
    file: str
    place: tuple[int | None, int | None]


class Successor(NamedTuple):
    """A row that is stored as a new instance."""

    kind: str  # how it differs from the version before
    key: str
    task: str
    replaces: int | None  # in the version before
    previous: int | None  # the same, unless it brings back a question that the dataset had earlier
    change: str  # against `previous`


@dataclass
class Difference:
    """A row of the source is named by its position among the staged ones, and an instance by its primary key."""

    unchanged: int = 0
    successors: dict[int, Successor] = field(default_factory=dict)
    removed: list[int] = field(default_factory=list)
    # The unchanged rows that stay the instances they were, where something about them must be written anew:
    moved: dict[int, int] = field(default_factory=dict)  # their place in the source
    annotated: dict[int, int] = field(default_factory=dict)  # their extra columns
    renamed: dict[int, tuple[str, str]] = field(default_factory=dict)  # by instance, its old id and its new
    clashes: list[str] = field(default_factory=list)  # ids that a rewrite has, and the source wants

    @property
    def counts(self) -> dict[str, int]:
        kinds = Counter(each.kind for each in self.successors.values())
        kinds.update({UNCHANGED: self.unchanged, REMOVED: len(self.removed)})
        return {kind: kinds[kind] for kind in (UNCHANGED, REKEYED, CHANGED, ADDED, REMOVED)}

    @property
    def retired(self) -> list[int]:
        return [*self.removed, *(each.replaces for each in self.successors.values() if each.replaces)]

    @property
    def makes_a_version(self) -> bool:
        return bool(self.successors or self.removed or self.renamed)


def compare(dataset: Dataset, staged: Staged, *, untasked: Collection[str]) -> Difference:
    """`untasked` holds the files whose rows state no task. Theirs comes from the file's name, which may be new."""
    rows = dataset.instances.filter(supersedes=None)
    old, new = _stored(rows), _staged(staged)
    same, changed = _paired(rows, staged, old, new)
    tasks = _tasks_of_files(old, new, same | changed)
    keys = _keys(dataset, old, new, same | changed, {file: tasks[file] for file in tasks if file in untasked})
    found = Difference(removed=sorted(old.keys() - {*same.values(), *changed.values()}))
    for place, now in new.items():
        key, pk = keys[place], same.get(place) or changed.get(place)
        if pk is None:
            task = tasks.get(now.file, now.task) if now.file in untasked else now.task
            found.successors[place] = Successor(ADDED, key, task, None, None, "")
            continue
        was = old[pk]
        task = was.task if now.file in untasked else now.task
        kind = CHANGED if place in changed else REKEYED if now.key != was.key else UNCHANGED
        if kind != UNCHANGED or (task, now.kind or was.kind, now.filed) != (was.task, was.kind, was.filed):
            found.successors[place] = Successor(kind, key, task, pk, pk, kind)
            continue
        found.unchanged += 1
        if key != was.id:
            found.renamed[pk] = was.id, key
        if (now.file, now.place) != (was.file, was.place):
            found.moved[place] = pk
        if now.extra != was.extra:
            found.annotated[place] = pk
    leaving = rewrites_of(dataset, found.retired)
    _bring_back(dataset, found, new, leaving)
    staying = dataset.instances.filter(supersedes__gt=0).values_list("key", "pk")
    found.clashes = sorted({key for key, pk in staying if pk not in leaving}.intersection(keys.values()))
    return found


def looks_like_a_version(dataset: Dataset, staged: Staged) -> bool:
    """For rows that are to be appended: whether most of the source is in the dataset, and some of that differs."""
    rows = dataset.instances.filter(supersedes=None)
    old, new = _stored(rows), _staged(staged)
    files = {row.file for row in old.values() if row.id in staged.there}
    left = {pk: row for pk, row in old.items() if row.id not in staged.there}
    differing = sum(map(len, _paired(rows, staged, left, new)))
    known = len(staged.there) + differing
    is_most = 2 * known >= min(len(old), len(staged.there) + len(new))
    return is_most and bool(differing or any(row.file in files for row in left.values()))


def rewrites_of(dataset: Dataset, originals: Collection[int]) -> set[int]:
    """The current rewrites of these instances, and theirs in turn."""
    found = set(originals)
    for pk, original in sorted(dataset.instances.filter(supersedes__gt=0).values_list("pk", "supersedes")):
        if original in found:
            found.add(pk)
    return found.difference(originals)


def _paired(
    rows: QuerySet[Instance], staged: Staged, old: Mapping[int, Any], new: Mapping[int, Any]
) -> tuple[dict[int, int], dict[int, int]]:
    """The rows that ask the same, and those that are changed."""
    same = pair_same(old, new)
    if len(same) in (len(old), len(new)):
        return same, {}
    has_ids = len(staged.unnamed) < len(new)
    ids_hold = has_ids and bool(same) and all(new[place].id == old[pk].id for place, pk in same.items())
    gone, come = old.keys() - set(same.values()), new.keys() - same.keys()
    if ids_hold:  # nothing else is asked then
        before = {pk: Wording(old[pk].id, "", "") for pk in gone}
        after = {place: Wording(new[place].id, "", "") for place in come}
        return same, pair_changed(before, after, ids_hold=True, shared=())
    before = {pk: _wording(*values) for pk, *values in _values(rows, _WORDED) if pk in gone}
    worded, after, shared = itemgetter(*map(staged.columns.index, _WORDED)), {}, set[Hashable]()
    wanted = {part for row in before.values() for part in row[1:]}
    for place, values in enumerate(staged.instances):
        row = _wording(*worded(values))
        if place in come:
            after[place] = row._replace(id=new[place].id)
        else:
            shared.update(wanted.intersection(row[1:]))
    return same, pair_changed(before, after, ids_hold=False, shared=shared)


def _tasks_of_files(
    old: Mapping[int, _Row], new: Mapping[int, _Row], pairs: Mapping[int, int]
) -> dict[str, str]:
    """The task that most of each file's rows had before."""
    had: dict[str, Counter[str]] = defaultdict(Counter)
    for place, pk in pairs.items():
        had[new[place].file][old[pk].task] += 1
    return {file: tasks.most_common(1)[0][0] for file, tasks in had.items()}


def _keys(
    dataset: Dataset,
    old: Mapping[int, _Row],
    new: Mapping[int, _Row],
    pairs: Mapping[int, int],
    tasks: Mapping[str, str],
) -> dict[int, str]:
    """A row without an id of its own keeps the one that it had, or gets one that no row has ever had."""
    keys = {place: row.id for place, row in new.items() if row.id}
    if len(keys) == len(new):
        return keys
    stated = set(keys.values())
    keys |= {
        place: old[pk].id for place, pk in pairs.items() if place not in keys and old[pk].id not in stated
    }
    taken = stated.union(dataset.every_instance.values_list("key", flat=True))
    serials: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for place, row in new.items():
        task = tasks.get(row.file, row.task)
        while place not in keys:
            if (key := f"{task}-{next(serials[task])}") not in taken:
                keys[place] = key
    return keys


def _bring_back(dataset: Dataset, found: Difference, new: Mapping[int, Any], rewrites: set[int]) -> None:
    """A row may ask what an earlier version did, or be a rewrite that the source has adopted. It is that one's heir."""
    if not (
        come := {place: new[place] for place, row in found.successors.items() if row.kind in (ADDED, CHANGED)}
    ):
        return
    every = dataset.every_instance
    inherited = every.filter(previous__gt=0).exclude(change=Change.CHANGED).values("previous")
    earlier: dict[int, Any] = _stored(every.filter(retired_in__gt=0).exclude(pk__in=inherited))
    if rewrites:
        earlier |= {pk: row for pk, row in _stored(every.filter(supersedes__gt=0)).items() if pk in rewrites}
    for place, pk in pair_same(dict(sorted(earlier.items(), reverse=True)), come).items():
        change = Change.UNCHANGED if earlier[pk].key == new[place].key else Change.REKEYED
        found.successors[place] = found.successors[place]._replace(previous=pk, change=change.value)


def _stored(instances: QuerySet[Instance]) -> dict[int, _Row]:
    return {values[0]: _row(*values[1:]) for values in _values(instances, _COMPARED)}


def _staged(staged: Staged) -> dict[int, _Row]:
    compared = itemgetter(*map(staged.columns.index, _COMPARED))
    rows = {place: _row(*compared(values)) for place, values in enumerate(staged.instances)}
    for place in staged.unnamed:
        rows[place] = rows[place]._replace(id="")
    return rows


def _values(instances: QuerySet[Instance], names: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    """After the primary key, as they are staged: with JSON as text."""
    columns = (Cast(name, TextField()) if name in _JSON else name for name in names)
    return instances.order_by("pk").values_list("pk", *columns).iterator(2000)


def _row(key: str, content: str, unit: str, precision: int | None, *values: Any) -> _Row:
    """From the values of `_COMPARED`."""
    answer, accepted, tolerance, task, kind, defect, extra, file, row, part, *filed = values
    if connection.vendor != "sqlite":  # PostgreSQL stores JSON in an order of its own
        extra = json.dumps(json.loads(extra), sort_keys=True)
    asked, right = hash((content, unit, precision)), hash((answer, _listed(accepted), tolerance))
    grouped = hash((bool(defect), *map(str, filed)))
    return _Row(
        key, asked, right, intern(task), intern(kind), grouped, hash(extra), intern(file), (row, part)
    )


def _wording(key: str, image: str | None, more_images: str, question: str) -> Wording:
    return Wording(key, (image, *_listed(more_images)) if image else (), question)


@lru_cache(maxsize=1024)
def _listed(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))
