"""Compares a source with a dataset's current rows, and works out what an update would do. It writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.importing import outlines
from pixelproof.apps.catalog.services.importing.outlines import RowOutline
from pixelproof.apps.catalog.services.importing.staging import Staged
from pixelproof.formats.pairing import Wording, pair_changed, pair_same
from pixelproof.formats.reading.rows import Reading
from pixelproof.formats.records import Record

Change = Instance.Change
UNCHANGED, REKEYED, CHANGED, ADDED, REMOVED = "unchanged", "rekeyed", "changed", "added", "removed"
_DISPLACED = 20  # so many rows in a row under other ids show that the source has numbered them anew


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
    moved: list[tuple[str, int | None, int | None, int]] = field(
        default_factory=list
    )  # a new place, and whose
    annotated: dict[int, int] = field(
        default_factory=dict
    )  # by position, the instance with other extra columns
    renamed: dict[int, tuple[str, str]] = field(default_factory=dict)  # by instance, its old id and its new
    renamed_tasks: dict[str, str] = field(default_factory=dict)  # by its new name, a task's old one
    clashes: list[str] = field(default_factory=list)  # ids that the source wants, and another instance keeps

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
        return bool(self.successors or self.removed or self.renamed or self.annotated)


class Comparison:
    """Most rows are exactly as stored. `recognise` sets those aside as they are read, and `finish` pairs the rest.

    `untasked` holds the files whose rows state no task. Theirs comes from the file's name, which may be new.
    """

    def __init__(self, dataset: Dataset, *, untasked: Collection[str]) -> None:
        self._dataset, self._untasked, self._found = dataset, untasked, Difference()
        self._rows = dataset.instances.filter(supersedes=None)
        self._left = outlines.of_stored(self._rows)
        self._by_id = {row.id: pk for pk, row in self._left.items()}
        self._tasks: dict[str, Counter[str]] = defaultdict(Counter)  # by file, those that its rows had
        self._displaced = 0

    def recognise(self, reading: Reading, record: Record, pixels: Sequence[str]) -> str | None:
        """Its id, if it is an unchanged row that needs no closer look."""
        now = outlines.of_reading(reading, record, pixels)
        pk = self._by_id.get(now.id, 0)
        if self._is_exactly(now, pk):
            self._displaced = 0
        else:
            alike = self._by_content.get(hash((now.content, now.key)), [])
            while alike and alike[-1] not in self._left:
                alike.pop()
            if not (alike and self._is_exactly(now, pk := alike[-1])):
                return None
            self._displaced += 1
            if now.id and (self._displaced < _DISPLACED or len(alike) > 1):
                return None
        was = self._left.pop(pk)
        self._tasks[now.file][was.task] += 1
        self._keep(pk, was, now, now.id or was.id)
        return now.id or was.id

    def finish(self, staged: Staged) -> Difference:
        vars(self).pop("_by_content", None)
        found, old, new = self._found, self._left, outlines.of_staged(staged)
        same, changed = _paired(self._rows, staged, old, new, has_moved=bool(found.renamed))
        pairs = same | changed
        for at, pk in pairs.items():
            self._tasks[new[at].file][old[pk].task] += 1
        tasks = {
            file: had.most_common(1)[0][0] for file, had in self._tasks.items() if file in self._untasked
        }
        keys = _keys(self._dataset, old, new, pairs, tasks, kept=staged.there)
        found.removed = sorted(old.keys() - pairs.values())
        for at, now in new.items():
            if not (pk := pairs.get(at, 0)):
                found.successors[at] = Successor(
                    ADDED, keys[at], tasks.get(now.file, now.task), None, None, ""
                )
                continue
            was = old[pk]
            kind = CHANGED if at in changed else REKEYED if now.key != was.key else UNCHANGED
            task = was.task if now.file in self._untasked else now.task
            if kind != UNCHANGED or task != was.task or not now.is_filed_as(was):
                found.successors[at] = Successor(kind, keys[at], task, pk, pk, kind)
                continue
            self._keep(pk, was, now, keys[at])
            if now.extra != was.extra:
                found.annotated[at] = pk
        found.renamed_tasks = _renamed_tasks(found, old)
        leaving = rewrites_of(self._dataset, found.retired)
        _bring_back(self._dataset, found, new, leaving)
        rewrites = self._dataset.instances.filter(supersedes__gt=0).values_list("key", "pk")
        staying, wanted = {key for key, pk in rewrites if pk not in leaving}, set(keys.values())
        found.clashes = sorted((staying & wanted) | ((staying | wanted) & staged.there))
        return found

    @cached_property
    def _by_content(self) -> dict[int, list[int]]:
        """With the key. The last of each list comes first in the dataset."""
        found = defaultdict(list)
        for pk, row in reversed(self._left.items()):
            found[hash((row.content, row.key))].append(pk)
        return found

    def _is_exactly(self, now: RowOutline, pk: int) -> bool:
        if not (was := self._left.get(pk)) or (now.task != was.task and now.file not in self._untasked):
            return False
        return (now.content, now.key, now.extra) == (was.content, was.key, was.extra) and now.is_filed_as(was)

    def _keep(self, pk: int, was: RowOutline, now: RowOutline, key: str) -> None:
        self._found.unchanged += 1
        if key != was.id:
            self._found.renamed[pk] = was.id, key
        if now.place != was.place:
            self._found.moved.append((*now.place, pk))


def looks_like_a_version(dataset: Dataset, staged: Staged) -> bool:
    """For rows that are to be appended: whether most of the source is in the dataset, and some of that differs."""
    rows = dataset.instances.filter(supersedes=None)
    old, new = outlines.of_stored(rows), outlines.of_staged(staged)
    files = {row.file for row in old.values() if row.id in staged.there}
    left = {pk: row for pk, row in old.items() if row.id not in staged.there}
    differing = sum(map(len, _paired(rows, staged, left, new, has_moved=True)))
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
    rows: QuerySet[Instance],
    staged: Staged,
    old: Mapping[int, Any],
    new: Mapping[int, Any],
    *,
    has_moved: bool,
) -> tuple[dict[int, int], dict[int, int]]:
    """Of the rows that are left: those that ask the same, and those that are changed. `has_moved` distrusts ids."""
    same = pair_same(old, new)
    if len(same) in (len(old), len(new)):
        return same, {}
    gone, come = old.keys() - same.values(), new.keys() - same.keys()
    has_ids = len(staged.unnamed) < len(new) and bool(same or staged.there)
    if has_ids and not has_moved and all(new[at].id == old[pk].id for at, pk in same.items()):
        before = {pk: Wording(old[pk].id, "", "") for pk in gone}
        return same, pair_changed(
            before, {at: Wording(new[at].id, "", "") for at in come}, ids_hold=True, shared=()
        )
    after = {at: row._replace(id=new[at].id) for at, row in outlines.staged_wordings(staged) if at in come}
    before, shared = {}, set[Hashable]()
    wanted = {part for row in after.values() for part in row[1:]}
    for pk, row in outlines.stored_wordings(rows):
        if pk in gone:
            before[pk] = row
        else:
            shared.update(wanted.intersection(row[1:]))
    return same, pair_changed(before, after, ids_hold=False, shared=shared)


def _renamed_tasks(found: Difference, old: Mapping[int, RowOutline]) -> dict[str, str]:
    """Where all the rows that moved to a task come from one other."""
    origins = defaultdict(set)
    for each in found.successors.values():
        if each.replaces and each.task != old[each.replaces].task:
            origins[each.task].add(old[each.replaces].task)
    return {task: earlier.pop() for task, earlier in origins.items() if len(earlier) == 1}


def _keys(
    dataset: Dataset,
    old: Mapping[int, RowOutline],
    new: Mapping[int, RowOutline],
    pairs: Mapping[int, int],
    tasks: Mapping[str, str],
    kept: Collection[str],
) -> dict[int, str]:
    """A row without an id of its own keeps the one that it had, or gets one that no row has ever had."""
    keys = {place: row.id for place, row in new.items() if row.id}
    if len(keys) == len(new):
        return keys
    stated = {*keys.values(), *kept}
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
    earlier: dict[int, Any] = outlines.of_stored(every.filter(retired_in__gt=0).exclude(pk__in=inherited))
    if rewrites:
        earlier |= {
            pk: row
            for pk, row in outlines.of_stored(every.filter(supersedes__gt=0)).items()
            if pk in rewrites
        }
    for place, pk in pair_same(dict(sorted(earlier.items(), reverse=True)), come).items():
        change = Change.UNCHANGED if earlier[pk].key == new[place].key else Change.REKEYED
        found.successors[place] = found.successors[place]._replace(previous=pk, change=change.value)
