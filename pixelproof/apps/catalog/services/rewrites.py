"""Leads from a rewritten question to the instance that words it today."""

from collections.abc import Mapping

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance


def latest_rewrite_ids(among: QuerySet[Instance]) -> dict[int | None, int]:
    """By the id of the instance that each replaces."""
    return dict(sorted(among.filter(supersedes__gt=0).values_list("supersedes", "pk")))


def latest_rewrites(dataset: Dataset) -> dict[int | None, Instance]:
    """The same as instances, in the dataset's current version."""
    ids = latest_rewrite_ids(dataset.instances.all())
    rewrites = dataset.every_instance.filter(supersedes__gt=0).defer("scene", "extra").in_bulk()
    return {original: rewrites[pk] for original, pk in ids.items()}


def last_wording(instance: Instance, rewrites: Mapping[int | None, Instance]) -> Instance:
    """The instance that stands for this one after every rewrite, which may be itself."""
    while instance.ruling == Instance.Ruling.REWRITTEN and instance.pk in rewrites:
        instance = rewrites[instance.pk]
    return instance
