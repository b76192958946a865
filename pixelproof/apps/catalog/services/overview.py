"""Records with their counts and latest results, for the admin's lists and the API's."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from pixelproof.apps.catalog.models import (
    Campaign,
    CheckRun,
    Dataset,
    Draw,
    Example,
    Instance,
    StoredImage,
    World,
)


def worlds_overview() -> QuerySet[Any]:
    """Each result is that of the current version, and is None where there is none."""

    def first(rows: QuerySet[Any], field: str) -> Subquery:
        return Subquery(rows.filter(version=OuterRef("current")).values(field)[:1])

    worlds = World.objects.select_related("campaign").with_latest_replay().with_standing()
    overview: QuerySet[Any] = worlds.annotate(
        digest=F("current__digest"),
        cover=first(Example.objects.all(), "image"),
        checks_passed=first(CheckRun.objects.all(), "passed"),
        extent=F("current__pattern__extent"),
        shape=F("current__pattern__shape"),
    )
    return overview


def campaigns_overview() -> QuerySet[Any]:
    return Campaign.objects.annotate(size=_count(World.objects.all(), "campaign"))


def datasets_overview() -> QuerySet[Any]:
    """A dataset is incomplete while a world still owes it scenes."""
    owing = Draw.objects.filter(dataset=OuterRef("pk"), stored__lt=F("wanted"))
    return Dataset.objects.annotate(size=_count(Instance.current.all(), "dataset"), complete=~Exists(owing))


def first_pictures(datasets: Sequence[Dataset], count: int) -> dict[int, list[StoredImage]]:
    """By each dataset's id, a few different images from its start, to know it by."""
    starts = (
        Instance.objects.filter(pk__in=each.instances.order_by("pk").values("pk")[: 20 * count])
        for each in datasets
    )
    shown = (some.exclude(image=None).values_list("image", "dataset") for some in starts)
    rows = Instance.objects.none().values_list("image", "dataset").union(*shown)
    chosen: dict[int, list[str]] = {dataset.pk: [] for dataset in datasets}
    for image, pk in sorted(set(rows)):  # by hash, which mixes them
        if len(chosen[pk]) < count:
            chosen[pk].append(image)
    images = StoredImage.objects.in_bulk([each for some in chosen.values() for each in some])
    return {pk: [images[each] for each in some] for pk, some in chosen.items()}


def _count(rows: QuerySet[Any], field: str) -> Coalesce:
    """How many rows point at each record. Unlike a join, it is worked out for the shown records only."""
    counted = rows.filter(**{field: OuterRef("pk")}).order_by().values(field).annotate(count=Count("pk"))
    return Coalesce(Subquery(counted.values("count")), 0)
