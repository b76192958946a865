"""Finds the work that rests on a dataset, and that keeps it from being deleted or renamed."""

from collections.abc import Iterator
from typing import Any

from django.db.models import PROTECT, Model, Q, QuerySet

from pixelproof.apps.catalog.models import Dataset, Failure, Instance, Standing
from pixelproof.markup import counted
from pixelproof.vlm.replies import Status

# The apps above the catalogue cannot be imported here, so their models go by name.
REPLIES, _RELEASES = "evaluations.Response", "releases.Release"
_PART_OF_A_STUDY = ("review.Item", "review.Reserve")


def why_kept(dataset: Dataset) -> str:
    """Why the dataset cannot be deleted, as a sentence. Empty if it can."""
    found: dict[type[Model], set[int]] = {}
    for rows in _dependants(dataset):
        if rows.model._meta.label not in (REPLIES, Failure._meta.label):
            found.setdefault(rows.model, set()).update(rows.values_list("pk", flat=True))
    if any(keys for model, keys in found.items() if model._meta.label == "review.Study"):
        found = {model: keys for model, keys in found.items() if model._meta.label not in _PART_OF_A_STUDY}
    reasons = ", ".join(_in_words(model, keys) for model, keys in found.items() if keys)
    return reasons and f"{dataset.name!r} cannot be deleted, as other work rests on it: {reasons}."


def replies_to(dataset: Dataset) -> tuple[int, int]:
    """How many replies of models it has, and how many of those were paid for."""
    return replies_of(dataset).count(), paid_for(replies_of(dataset)).count()


def replies_of(dataset: Dataset) -> QuerySet[Any]:
    (replies,) = (rows for rows in _dependants(dataset) if rows.model._meta.label == REPLIES)
    return replies


def paid_for(replies: QuerySet[Any]) -> QuerySet[Any]:
    """An endpoint's reply counts as paid for unless its price was given as 0."""
    unpriced = Q(cost=None, evaluator__provider="endpoint") & ~Q(status=Status.FAILED)
    judged = Q(judgement__isnull=False) & (Q(judgement__cost=None) | Q(judgement__cost__gt=0))
    return replies.filter(Q(cost__gt=0) | unpriced | judged)


def is_released(dataset: Dataset) -> bool:
    return any(rows.model._meta.label == _RELEASES and rows.exists() for rows in _dependants(dataset))


def protecting(model: type[Model]) -> Iterator[tuple[type[Model], str]]:
    """Each model whose rows keep one of this model's from being deleted, with the field that points here."""
    for relation in model._meta.get_fields(include_hidden=True):
        if getattr(relation, "on_delete", None) is PROTECT and relation.auto_created:
            field = relation.remote_field
            assert field is not None
            yield field.model, field.name


def _dependants(dataset: Dataset) -> Iterator[QuerySet[Any]]:
    """The rows outside the dataset that point into it. Found from the schema, so that none is forgotten."""
    for target, path in ((Dataset, ""), (Instance, "__dataset"), (Standing, "__dataset")):
        for model, field in protecting(target):
            rows = model._base_manager.filter(**{f"{field}{path}": dataset})
            own = Q(dataset=dataset) | Q(dataset__deleted=True)
            yield rows.exclude(own) if model in (Instance, Standing) else rows


def _in_words(model: type[Model], keys: set[int]) -> str:
    if model is Instance:
        return f"{counted(len(keys), 'instance')} restyled from it"
    words = counted(len(keys), str(model._meta.verbose_name), str(model._meta.verbose_name_plural))
    if model._meta.label not in ("review.Study", _RELEASES):
        return words
    names = ", ".join(map(str, model._default_manager.filter(pk__in=sorted(keys)[:5])))
    return f"{words} ({names})" + " and the reviews there" * (model._meta.label != _RELEASES)
