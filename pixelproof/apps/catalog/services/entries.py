"""Instances as the writers take them: what goes into an export, a release or a split."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain

from django.db.models import F, QuerySet

from pixelproof.answers import Target
from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset, Instance, Standing, StoredImage
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.images import images_of, load_more_images, original_bytes, shown_bytes
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.apps.catalog.services.versions import in_source_order
from pixelproof.formats.records import Entry, ImageFile, Record
from pixelproof.params import ParameterError

_PAGE = 500
_IMAGES_HELD = 4  # a writer asks for those that were just hashed, and the next row often has the same
# Where an instance came from. An export writes them among the extra columns, so an import brings them back there.
_OUR_COLUMNS = ("world_version", "draft", Instance.RESTYLED_BY)


def in_order(instances: QuerySet[Instance], only: Collection[int] | None = None) -> Iterator[Instance]:
    """In their source's order, or else that of their making, a page at a time, with what `Entries` needs."""
    rows = instances.select_related("image")
    rows = rows.annotate(world_version=F("version__digest"), draft_key=F("draft__key"))
    # Sorting the ids once spares the database from sorting the whole dataset for each page.
    wanted = None if only is None else set(only)
    ids = [pk for pk, *_ in in_source_order(instances) if wanted is None or pk in wanted]
    for start in range(0, len(ids), _PAGE):
        page = rows.in_bulk(some := ids[start : start + _PAGE])
        load_more_images(page.values())
        yield from map(page.__getitem__, some)


def columns_left_out(dataset: Dataset, *, named: Sequence[str]) -> list[str]:
    """The imported extra columns that are not named. They may hold anything, such as addresses."""
    found = set(
        chain.from_iterable(dataset.instances.exclude(extra={}).values_list("extra", flat=True).iterator())
    )
    if unknown := [name for name in named if name not in found]:
        known = ", ".join(sorted(found)) or "none"
        raise ParameterError(
            "columns", f"{dataset.name!r} has no extra column {unknown[0]!r}. It has: {known}."
        )
    return sorted(found.difference(named, _OUR_COLUMNS))


class Entries:
    """Makes the entries of one walk over a dataset.

    With `final`, the answer, the accepted answers and the decision are the final ones. The images are those that
    reviewers and models are shown, or else the `original` files. Of the imported extra columns, an entry holds only
    the `columns` that are named, or all if that is None.
    """

    def __init__(
        self,
        labels: Labels,
        *,
        final: bool = True,
        original: bool = False,
        columns: Collection[str] | None = (),
    ) -> None:
        self._labels, self._final, self._original = labels, final, original
        self._columns = None if columns is None else {*columns, *_OUR_COLUMNS}
        self._shown_hashes: dict[str, str] = {}
        self._shown_bytes = lru_cache(_IMAGES_HELD)(shown_bytes)

    def of(self, instance: Instance, label: Label, **columns: object) -> Entry:
        """For an instance from `in_order`. `columns` are added to `Record.columns`."""
        final, images = self._final, tuple(map(self._file, images_of(instance)))
        status = self._labels.standing(subject_of(instance)).wording
        verification = self._labels.verification_with(instance, label).value
        corrected, added = label.changes
        metric = {} if label.target.metric == Metric.ACCURACY else {"metric": label.target.metric}
        record = Record(
            id=instance.key,
            image_hashes=tuple(each.sha256 for each in images),
            question=instance.question,
            options=tuple(instance.options),
            answer=label.answer if final else instance.answer,
            task=instance.task,
            answer_kind=instance.answer_kind,
            profile=instance.profile,
            experiment=instance.experiment,
            difficulty=instance.difficulty,
            seed=instance.seed,
            scene_id=instance.scene_key,
            prompt_family=instance.family,
            decision=label.decision if final else instance.decision,
            scene=json.loads(instance.scene) if instance.scene else None,
            ruling=instance.ruling,
            corrected_answer=corrected or instance.corrected_answer,
            standing="" if status == Standing.Audit.OPEN else status,
            extra=self._extra(instance),
            accepted_answers=_accepted_answers(label.target) if final else tuple(instance.accepted_answers),
            unit=instance.unit,
            precision=instance.precision,
            tolerance=instance.tolerance,
            defect="" if final else instance.defect,
            added_answers=label.target.added if final else added,
            left_out=label.left_out,
            columns={"verification": verification} | metric | columns,
        )
        return Entry(record, images)

    def _extra(self, instance: Instance) -> dict[str, object]:
        origins = {"world_version": vars(instance)["world_version"], "draft": vars(instance)["draft_key"]}
        extra = instance.extra | {name: value for name, value in origins.items() if value}
        if self._columns is not None:
            extra = {name: value for name, value in extra.items() if name in self._columns}
        # PostgreSQL reorders the keys of JSON, and both databases must give the same bytes.
        return dict(json.loads(json.dumps(extra, sort_keys=True))) if extra else {}

    def _file(self, image: StoredImage) -> ImageFile:
        """It is named by the hash of the very bytes that it holds."""
        if self._original:
            return ImageFile(image.sha256, image.extension, partial(original_bytes, image))
        read = partial(self._shown_bytes, image)
        if image.sha256 not in self._shown_hashes:
            self._shown_hashes[image.sha256] = hashlib.sha256(read()).hexdigest()
        extension = image.shown_type.removeprefix("image/").replace("jpeg", "jpg")
        return ImageFile(self._shown_hashes[image.sha256], extension, read)


def _accepted_answers(target: Target) -> tuple[str, ...]:
    """Empty where there is one. The source's own list stays whole, since VQA accuracy counts its repeats."""
    own = target.votes or [
        each for each in target.accepted if each == target.answer or each not in target.added
    ]
    return (*own, *target.added) if target.votes or len(target.accepted) > 1 else ()
