"""A dataset's history: its versions, and how each row differs from the version before."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from operator import eq, itemgetter
from typing import Any, Self

from django.db.models import Q, QuerySet
from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset, DatasetVersion, Instance

_SHORT = 70  # characters of a text in a line of the terminal


@dataclass(frozen=True)
class Side:
    """A row as one version has it."""

    id: str
    images: Sequence[str]  # their hashes
    question: str
    options: Sequence[str]
    answers: Sequence[str]
    instance: int | None = None  # its primary key, once it is stored
    thumbnails: Mapping[str, str] = field(
        default_factory=dict
    )  # data URLs, by hash, of images that are not stored

    @classmethod
    def of(cls, row: Instance) -> Self:
        answers = list(dict.fromkeys([row.answer, *row.accepted_answers]))
        return cls(row.key, list(row.image_ids), row.question, row.options, answers, row.pk)

    @property
    def image_urls(self) -> list[str]:
        return [self.thumbnails.get(each) or reverse("thumbnail", args=[each]) for each in self.images]


@dataclass(frozen=True)
class RowChange:
    kind: str
    old: Side | None
    new: Side | None

    @classmethod
    def from_json(cls, said: Mapping[str, Any]) -> Self:
        old, new = (said[name] and Side(**said[name]) for name in ("old", "new"))
        return cls(said["kind"], old, new)

    @property
    def sides(self) -> tuple[Side | None, Side | None]:
        return self.old, self.new

    @property
    def differing(self) -> list[str]:
        """The names of the fields of `Side` that differ."""
        names = ("id", "images", "question", "options", "answers")
        return [
            name
            for name in names
            if self.old and self.new and getattr(self.old, name) != getattr(self.new, name)
        ]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        side = self.new or self.old
        assert side
        said = ["another image" if name == "images" else self._from_to(name) for name in self.differing]
        return f"{self.kind} {side.id!r}: {'; '.join(said) or _short(side.question)}"

    def _from_to(self, name: str) -> str:
        values = (getattr(side, name) for side in self.sides)
        old, new = (each if isinstance(each, str) else " | ".join(each) for each in values)
        alike = sum(1 for _ in takewhile(bool, map(eq, old, new)))
        start = alike - _SHORT // 2 if max(len(old), len(new)) > _SHORT else 0
        return f"{name} {_short(old, start)} -> {_short(new, start)}"


def is_imported(dataset: Dataset) -> bool:
    """Whether it has a source that could have a next version. A generated or a restyled one has none."""
    return not dataset.instances.filter(Q(version__isnull=False) | Q(draft__isnull=False)).exists()


def history(dataset: Dataset) -> list[DatasetVersion]:
    """The oldest first. A dataset from before versions were recorded has an unsaved first one."""
    return list(dataset.versions.all()) or [_first(dataset)]


def record_version(dataset: Dataset, **fields: Any) -> None:
    """For the last step of the transaction that changed the rows: a study that began before it sees the old ones."""
    if not dataset.versions.exists():
        _first(dataset).save()
    dataset.versions.create(number=dataset.version_number + 1, **fields)


def side_by_side(kind: str, pairs: Sequence[Sequence[int | None]]) -> list[RowChange]:
    """For some of `DatasetVersion.rows`."""
    found = Instance.objects.defer("scene", "extra").in_bulk({pk for pair in pairs for pk in pair if pk})
    return [RowChange(kind, *(Side.of(found[pk]) if pk else None for pk in pair)) for pair in pairs]


def in_source_order(instances: QuerySet[Instance], *fields: str) -> list[tuple[Any, ...]]:
    """Each one's primary key, its file, row and part, and `fields`. An update may have moved or replaced any row."""
    rows = sorted(
        instances.values_list("pk", "source_file", "source_row", "source_part", *fields), key=itemgetter(0)
    )
    places = [row[1:4] for row in rows if row[1]]
    if len(set(places)) < len(places):  # images were appended to classes, under names that others had
        return rows
    files = {file: rank for rank, file in enumerate(dict.fromkeys(map(itemgetter(1), rows)))}
    return sorted(rows, key=lambda row: (files[row[1]], row[2] or 0, row[3] or 0))


def _first(dataset: Dataset) -> DatasetVersion:
    size = dataset.every_instance.filter(added_in=1, supersedes=None).count()
    return DatasetVersion(dataset=dataset, number=1, added=size, created_at=dataset.created_at)


def _short(text: str, start: int = 0) -> str:
    start = max(start, 0)
    return repr("…" * bool(start) + text[start : start + _SHORT] + "…" * (len(text) > start + _SHORT))
