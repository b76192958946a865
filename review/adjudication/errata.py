"""Gives out every change that rulings have made to a dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from django.db.models import Q

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.services.contents import fingerprints
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.apps.catalog.services.kept_tables import reading_of
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import INSTANCE, WORLD
from pixelproof.apps.catalog.services.rewrites import last_wording, latest_rewrites
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.errors import InputError
from pixelproof.formats.editing.edits import InexpressibleError
from pixelproof.formats.release import errata as files
from pixelproof.formats.release.errata import Erratum
from pixelproof.formats.spreadsheet import write_csv
from pixelproof.formats.writeback.kept import KeptReading
from pixelproof.formats.writeback.keys import in_words_of, spell_key
from pixelproof.infrastructure.moments import one_moment
from review.adjudication.plans import CORRECTED, INVALID, REWRITTEN, VALID
from review.models import Ruling


@one_moment()
def errata_of(dataset: Dataset, labels: Labels | None = None) -> list[Erratum]:
    """In the dataset's order. Private notes and adjudicators' names are never among them."""
    return list(Errata(dataset, labels))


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


class Errata:
    def __init__(self, dataset: Dataset, labels: Labels | None = None) -> None:
        self._dataset, self._labels = dataset, labels or Labels(dataset)
        # A world's scenes are shared between datasets.
        bearing = Q(instance__dataset=dataset) | Q(instance=None) | Q(instance__version__isnull=False)
        self._latest = {(each.instance_id, each.standing_id): each for each in Ruling.objects.filter(bearing)}

    def __iter__(self) -> Iterator[Erratum]:
        for instance in self._labels.affected().defer("scene", "extra").order_by("pk").iterator(2000):
            label = self._labels.final(instance)
            if label.ruling == REWRITTEN and self._labels.contested_by(instance):
                continue  # its rewrite left with an earlier version, and nobody has ruled it invalid
            if label.ruled_on and (label.left_out or not label.came_unlabelled):
                yield self._for_travel(self._erratum(instance, label), instance)

    def of(self, instance: Instance) -> Erratum:
        """For an instance with a ruling of its own, even one that changes nothing."""
        return self._erratum(instance, replace(self._labels.final(instance), ruled_on=INSTANCE))

    @cached_property
    def _rewrites(self) -> dict[int | None, Instance]:
        return latest_rewrites(self._dataset)

    @cached_property
    def _fingerprints(self) -> dict[int, str]:
        rewrites = self._dataset.instances.filter(supersedes__gt=0)
        return dict(chain(fingerprints(self._labels.affected()), fingerprints(rewrites)))

    @cached_property
    def _readings(self) -> dict[str, KeptReading]:
        """By the name of each file that holds questions."""
        readings = map(reading_of, self._dataset.kept_tables.defer("files"))
        return {name: each for each in readings for name in each.scan.files}

    @cached_property
    def _originals(self) -> dict[int, tuple[str, str]]:
        """By the id of each rewrite, the id and the file of the source's question behind it."""
        rewritten = self._dataset.instances.filter(ruling=REWRITTEN).order_by("pk")
        found: dict[int, tuple[str, str]] = {}
        for pk, key, file in rewritten.values_list("pk", "key", "source_file"):
            if pk in self._rewrites:
                found[self._rewrites[pk].pk] = found.get(pk, (key, file))
        return found

    def _for_travel(self, erratum: Erratum, instance: Instance) -> Erratum:
        """With what someone needs who has another copy of the benchmark."""
        original, file = self._originals.get(instance.pk, ("", instance.source_file))
        last = last_wording(instance, self._rewrites)
        right = "" if erratum.ruling == INVALID else erratum.answer or instance.answer
        return replace(
            erratum,
            fingerprint=self._fingerprints[instance.pk],
            new_fingerprint=self._fingerprints[last.pk] if erratum.ruling == REWRITTEN else "",
            rewrite_of=original or (instance.supersedes.key if instance.supersedes else ""),
            source_key=self._spelt(
                right if last.options else in_words_of(instance.answer, right), last.options, file
            ),
            original_source_key=self._spelt(instance.answer, instance.options, file),
        )

    def _spelt(self, answer: str, options: Sequence[str], file: str) -> str:
        """Empty where the source cannot write it. Without a source, it is the answer itself."""
        if not (answer and (reading := self._readings.get(file))):
            return answer
        try:
            return spell_key(reading.recipe.keys, options, answer, reading.sample_key)
        except InexpressibleError:
            return ""

    def _erratum(self, instance: Instance, label: Label) -> Erratum:
        """That of a rewritten instance takes in every ruling on its rewrites, which no other copy holds."""
        new = last_wording(instance, self._rewrites)
        is_dropped = new.ruling == INVALID
        made = self._ruling_behind(new if is_dropped else instance, label.ruled_on)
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
        if new is not instance and not is_dropped:
            answer, *others = self._labels.final(new).target.accepted
            options = tuple(new.options) if new.options != instance.options else None
            mended = replace(erratum, question=new.question, options=options, new_id=new.key)
            if (new.question, new.options) == (instance.question, instance.options):  # it was rewritten back
                kind = VALID if answer == instance.answer else CORRECTED
                return replace(erratum, ruling=kind, answer=answer, accepted=tuple(others))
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
