"""Gives out every change that rulings have made to a dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from django.db.models import Q

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.apps.catalog.services.labels import Label, Labels
from pixelproof.apps.catalog.services.reach import INSTANCE, WORLD
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.errors import InputError
from pixelproof.formats.release import errata as files
from pixelproof.formats.release.errata import Erratum
from pixelproof.formats.spreadsheet import write_csv
from pixelproof.infrastructure.moments import one_moment
from review.adjudication.plans import CORRECTED, INVALID, REWRITTEN, VALID
from review.models import Ruling


@one_moment()
def errata_of(dataset: Dataset, labels: Labels | None = None) -> list[Erratum]:
    """In the dataset's order. Private notes and adjudicators' names are never among them."""
    return list(_Collector(dataset, labels or Labels(dataset)))


def export_errata(*, dataset: Dataset, out: Path, title: str = "", labels: Labels | None = None) -> int:
    """The folder may hold other files. One with either name may be the user's own table, so it is never replaced."""
    for path in (out / files.TABLE, out / files.PAGE):
        if path.exists():
            raise InputError(
                f"{path} is already there, and stays as it is. Choose another folder, or move it."
            )
    errata = errata_of(dataset, labels)
    out.mkdir(parents=True, exist_ok=True)
    write_csv(out / files.TABLE, files.table(errata))
    with (out / files.PAGE).open("wb") as file:
        file.writelines(part.encode() for part in errata_page(errata, title=title or dataset.name))
    return len(errata)


def errata_page(errata: Sequence[Erratum], *, title: str) -> Iterator[str]:
    images = StoredImage.objects.in_bulk(
        {sha256 for each in files.on_page(errata) for sha256 in each.image_sha256}
    )
    return files.page(errata, title=title, image=lambda sha256: shown_bytes(images[sha256]))


class _Collector:
    def __init__(self, dataset: Dataset, labels: Labels) -> None:
        self._dataset, self._labels = dataset, labels
        # A world's scenes are shared between datasets.
        bearing = Q(instance__dataset=dataset) | Q(instance=None) | Q(instance__version__isnull=False)
        self._latest = {(each.instance_id, each.standing_id): each for each in Ruling.objects.filter(bearing)}

    def __iter__(self) -> Iterator[Erratum]:
        for instance in self._labels.affected().defer("scene", "extra").order_by("pk").iterator(2000):
            label = self._labels.final(instance)
            if label.ruled_on and (label.left_out or not label.came_unlabelled):
                yield self._erratum(instance, label)

    @cached_property
    def _rewrites(self) -> dict[int | None, Instance]:
        """The latest of each, by the id of the instance that it replaces."""
        rewrites = self._dataset.instances.filter(supersedes__gt=0).defer("scene", "extra")
        return {each.supersedes_id: each for each in sorted(rewrites, key=lambda each: each.pk)}

    def _erratum(self, instance: Instance, label: Label) -> Erratum:
        made = self._ruling_behind(instance, label.ruled_on)
        erratum = Erratum(
            id=instance.key,
            ruling=INVALID,
            category=made.category,
            reason=made.reason or (label.left_out if label.ruled_on != INSTANCE else ""),
            source=made.source,
            ruled_on=label.ruled_on,
            task=instance.task,
            original_question=instance.question,
            original_options=tuple(instance.options),
            original_answer=instance.answer,
            image_sha256=instance.image_ids,
        )
        if instance.ruling == REWRITTEN and (new := self._rewrites.get(instance.pk)):
            answer, *others = self._labels.final(new).target.accepted
            options = tuple(new.options) if new.options != instance.options else None
            mended = replace(erratum, question=new.question, options=options, new_id=new.key)
            return replace(mended, ruling=REWRITTEN, answer=answer, accepted=tuple(others))
        if label.left_out:
            return erratum
        answer, added = label.changes
        return replace(erratum, ruling=CORRECTED if answer else VALID, answer=answer, accepted=added)

    def _ruling_behind(self, instance: Instance, cause: str) -> Ruling:
        """An empty one where the ruling came with an import."""
        if cause == WORLD:
            return self._latest.get((None, self._labels.standing(subject_of(instance)).pk)) or Ruling()
        # An update hands a rewrite on to an unchanged row's new instance, and its record stays with the old one.
        own = (
            [instance.pk, instance.previous_id]
            if instance.change == Instance.Change.UNCHANGED
            else [instance.pk]
        )
        ruled = own if cause == INSTANCE else self._labels.ruled_beside(instance)
        made = (self._latest.get((pk, None)) for pk in ruled)
        return max(filter(None, made), key=lambda each: each.pk, default=None) or Ruling()
