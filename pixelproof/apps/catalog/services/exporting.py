"""Exports a dataset in other tools' formats."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.params import FOR_TRAINING, SOURCE, Export
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.entries import Entries, in_order
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.writing_back import WrittenBack, check_has_source, write_back
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError, first_few
from pixelproof.formats.records import Entry
from pixelproof.formats.writing import WRITERS, vlmevalkit
from pixelproof.formats.writing.rows import write_lines
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import counted

_EXCLUDED = "excluded.jsonl"
_UNFINISHED = ".unfinished"


@dataclass(frozen=True)
class Exported:
    instances: int
    excluded: dict[str, int]  # by reason
    labels: str
    corrected: int  # rows whose final label is not the recorded one
    unfit: int  # rows that final labels leave out
    warnings: Sequence[str]

    @property
    def summary(self) -> str:
        sentences = [f"Exported {counted(self.instances, 'instance')}."]
        if self.labels == "final" and self.corrected:
            sentences.append(f"Corrected: {self.corrected:,}.")
        if self.excluded:
            sentences.append(f"Left out, and listed in {_EXCLUDED}: {_reasons(self.excluded)}.")
        return " ".join(sentences)


def check_export(params: Export) -> Dataset:
    dataset = get_dataset(name=params.dataset)
    if params.format in FOR_TRAINING:
        Labels(dataset).require_trainable()
    if not dataset.instances.exists():
        raise InputError(f"The dataset {dataset.name!r} has no instances.")
    if params.format == SOURCE:
        check_has_source(dataset)
    if params.ids is not None:
        _chosen(dataset, params.ids)
    return dataset


def _chosen(dataset: Dataset, ids: Sequence[str] | None) -> set[int]:
    """The primary keys of the instances with these ids, or of all."""
    known = dict(dataset.instances.values_list("key", "pk"))
    if ids is None:
        return set(known.values())
    if not ids:
        raise InputError("The list of ids is empty.")
    if unknown := [key for key in ids if key not in known]:
        raise InputError(f"{dataset.name!r} has no instance with the id {', '.join(first_few(unknown))}.")
    return {known[key] for key in ids}


@one_moment()
def export_dataset(params: Export, *, out: Path, progress: Progress = no_progress) -> Exported | WrittenBack:
    """Final labels apply the rulings. Recorded labels keep every row, and carry the rulings along as fields."""
    dataset, final = check_export(params), params.labels == "final"
    if params.format == SOURCE:
        with whole_folder(out) as folder:
            return write_back(dataset, labels=params.labels, folder=folder, progress=progress)
    purpose = Purpose.TRAINING if params.format in FOR_TRAINING else Purpose.RELEASE
    labels, total = Labels(dataset), len(chosen := _chosen(dataset, params.ids))
    unfit: list[dict[str, str]] = []
    corrected = 0
    made = Entries(labels, final=final, original=params.has_originals, columns=None)

    def entries() -> Iterator[Entry]:
        nonlocal corrected
        for done, instance in enumerate(in_order(dataset.instances.all(), chosen), 1):
            progress(done, total)
            label = labels.final(instance, purpose)
            if label.left_out:
                unfit.append({"id": instance.key, "reason": label.left_out})
            else:
                corrected += label.is_corrected and label.target != label.recorded
            if not (final and label.left_out):
                yield made.of(instance, label)

    with whole_folder(out) as folder:
        warnings = WRITERS[params.format](entries(), labels.terms, folder) or []
        if params.format == "vlmevalkit" and not final:
            # The kit knows a dataset by its file's name, and would reuse the results of the other labels.
            (folder / vlmevalkit.TABLE).rename(folder / vlmevalkit.RECORDED_TABLE)
        excluded = Counter(each["reason"] for each in unfit if final)
        if excluded.total() == total:
            raise InputError(f"Every instance of {dataset.name!r} would be left out: {_reasons(excluded)}.")
        if excluded:
            write_lines(folder / _EXCLUDED, unfit)
    if not final and (corrected or unfit):
        warnings.insert(
            0,
            f"These are the recorded labels. Final labels would correct {counted(corrected, 'row')} "
            f"and leave out {len(unfit):,}.",
        )
    return Exported(total - excluded.total(), dict(excluded), params.labels, corrected, len(unfit), warnings)


def _reasons(excluded: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} ({reason})" for reason, count in excluded.items())


@contextmanager
def whole_folder(out: Path) -> Iterator[Path]:
    """Like `new_folder`, but gives a hidden folder to write in, whose contents move to `out` at the end.

    A process that is killed therefore leaves nothing that looks whole, and the next try clears it away.
    """
    work = out / _UNFINISHED
    if work.is_dir():
        shutil.rmtree(work)
    with new_folder(out):
        work.mkdir()
        yield work
        for made in sorted(work.iterdir(), key=lambda path: (path.is_file(), path.name != _EXCLUDED)):
            made.rename(out / made.name)  # the tables come last
        work.rmdir()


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
