"""Exports a dataset in other tools' formats."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.db.models import F, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.images import original_bytes
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import subject_of
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError
from pixelproof.formats.records import Entry, Record
from pixelproof.formats.writing import WRITERS
from pixelproof.formats.writing.rows import write_lines
from pixelproof.formats.writing.sft import check_trainable

FORMATS = tuple(WRITERS)
_PAGE = 500


@dataclass(frozen=True)
class Exported:
    instances: int
    excluded: dict[str, int]  # by reason

    @property
    def summary(self) -> str:
        reasons = "; ".join(f"{count:,} ({reason})" for reason, count in self.excluded.items())
        return f"Exported {self.instances:,} instance{'s' * (self.instances != 1)}." + (
            f" Left out, and listed in excluded.jsonl: {reasons}." if reasons else ""
        )


def check_export(*, dataset: Dataset, format: str) -> None:
    if format not in WRITERS:
        raise InputError(f"There is no format {format!r}. The formats are: {', '.join(FORMATS)}.")
    if format == "sft":
        check_trainable(terms_of(dataset))
    if not dataset.instances.exists():
        raise InputError(f"The dataset {dataset.name!r} has no instances.")


def export_dataset(*, dataset: Dataset, format: str, out: Path, progress: Progress = no_progress) -> Exported:
    """Only `sft` leaves instances out or corrects answers. The others carry the rulings along as fields."""
    check_export(dataset=dataset, format=format)
    standings, total = Labels(dataset), dataset.instances.count()
    excluded: list[dict[str, str]] = []
    written = 0

    def entries() -> Iterator[Entry]:
        nonlocal written
        for done, instance in enumerate(in_order(dataset.instances.all()), 1):
            progress(done, total)
            if format == "sft" and (reason := _unfit_for_training(instance, standings)):
                excluded.append({"id": instance.key, "reason": reason})
            else:
                written += 1
                yield entry_of(instance, standings)

    with new_folder(out):
        WRITERS[format](entries(), terms_of(dataset), out)
        if excluded:
            write_lines(out / "excluded.jsonl", excluded)
    return Exported(written, dict(Counter(each["reason"] for each in excluded)))


def in_order(instances: QuerySet[Instance]) -> Iterator[Instance]:
    """In the order of their making, a page at a time, with what `entry_of` needs."""
    rows = instances.select_related("image").order_by("pk")
    rows = rows.annotate(world_version=F("version__digest"), draft_key=F("draft__key"))
    # Sorting the ids once spares the database from sorting the whole dataset for each page.
    ids = list(instances.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), _PAGE):
        yield from rows.filter(pk__in=ids[start : start + _PAGE])


def entry_of(instance: Instance, standings: Labels) -> Entry:
    """For an instance from `in_order`."""
    status, corrected = standings.standing(subject_of(instance)).status, standings.answer(instance)
    origins = {"world_version": vars(instance)["world_version"], "draft": vars(instance)["draft_key"]}
    record = Record(
        id=instance.key,
        image_sha256=instance.image_id or "",
        question=instance.question,
        options=tuple(instance.options),
        answer=instance.answer,
        task=instance.task,
        answer_kind=instance.answer_kind,
        profile=instance.profile,
        experiment=instance.experiment,
        difficulty=instance.difficulty,
        seed=instance.seed,
        scene_id=instance.scene_key,
        prompt_family=instance.family,
        decision=instance.decision,
        scene=json.loads(instance.scene) if instance.scene else None,
        ruling=instance.ruling,
        corrected_answer=corrected
        if corrected != instance.answer or instance.ruling == Instance.Ruling.CORRECTED
        else "",
        standing="" if status == Standing.Audit.OPEN else status,
        extra=_sorted(instance.extra | {name: value for name, value in origins.items() if value}),
    )
    return (
        Entry(record, original_bytes(image), image.extension)
        if (image := instance.image)
        else Entry(record, b"", "")
    )


@contextmanager
def new_folder(out: Path) -> Iterator[None]:
    """Makes the folder, or takes an empty one, and leaves it as it was if the work fails."""
    existed = out.exists()
    if existed and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is already there and is not an empty folder. Choose another, or remove it.")
    out.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for made in list(out.iterdir()) if existed else [out]:
            if made.is_dir():
                shutil.rmtree(made)
            else:
                made.unlink()
        raise


def _unfit_for_training(instance: Instance, standings: Labels) -> str:
    if instance.is_restyled and not instance.ruling:
        return "restyled and not ruled on, so no program or person vouches for its answer"
    stray = instance.options and standings.answer(instance) not in instance.options
    return standings.exclusion(instance) or ("its corrected answer is not among its options" if stray else "")


def _sorted(extra: dict[str, object]) -> dict[str, object]:
    """PostgreSQL reorders the keys of JSON, and both databases must give the same bytes."""
    return dict(json.loads(json.dumps(extra, sort_keys=True)))
