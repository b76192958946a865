"""Gives a dataset's source back, changed only where there is a ruling."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pixelproof.answers import Kind, Target
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.apps.catalog.services.kept_tables import reading_of, restore_files
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import COPY
from pixelproof.apps.catalog.services.rewrites import last_wording, latest_rewrites
from pixelproof.apps.console import hooks
from pixelproof.apps.jobs.registry import Progress
from pixelproof.errors import InputError
from pixelproof.formats.writeback import note
from pixelproof.formats.writeback.moves import MOVES, write_moves
from pixelproof.formats.writeback.questions import Content, Mend
from pixelproof.formats.writeback.source import write_tables
from pixelproof.infrastructure.batches import batched
from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import store
from pixelproof.markup import counted

_TICK = 500  # rows between two reports of progress


@dataclass(frozen=True)
class WrittenBack:
    instances: int  # that the source now holds
    labels: str
    corrected: int
    labelled: int
    rewritten: int
    dropped: int
    files: list[str]  # the source's tables, or the list of moves
    changed_files: list[str]
    patch: str | None
    not_written: list[dict[str, str]]  # each an id and a reason
    warnings: list[str]

    @property
    def summary(self) -> str:
        kinds = {name: getattr(self, name) for name in ("corrected", "labelled", "rewritten", "dropped")}
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
        wrote = f"Wrote {self.files[0] if len(self.files) == 1 else counted(len(self.files), 'table')}"
        if not counts:
            return f"{wrote}, with no question changed."
        patch = f"{self.patch} holds the change, and " if self.patch else ""
        return f"{wrote}: {counts}. {patch}{note.NOTE} describes it."


def check_has_source(dataset: Dataset) -> None:
    if dataset.kept_tables.exists():
        return
    if dataset.instances.filter(version=None, draft=None, supersedes=None).exists():
        raise InputError(
            f"{dataset.name!r} was imported before sources were kept. Give it its source with "
            "`pixelproof import --update`, which keeps its reviews and rulings, and then export again."
        )
    raise InputError(
        f"{dataset.name!r} was made here, so it has no source to write back to. Choose another format."
    )


def write_back(dataset: Dataset, *, labels: str, folder: Path, progress: Progress) -> WrittenBack:
    """Call it within one moment. With recorded labels, the source comes back as it went in."""
    kept = list(dataset.kept_tables.all())
    readings = [reading_of(each) for each in kept]
    tables = [each for each in readings if not each.recipe.class_folders]
    has_classes, files = len(tables) < len(readings), sorted({name for each in kept for name in each.files})
    mends, contested = _ruled(dataset) if labels == "final" else ([], {})
    moves = [each for each in mends if has_classes and each.file and each.file not in files]
    done, total = 0, 2 * sum(each.scan.size for each in tables) + 1

    def tick() -> None:
        nonlocal done
        if not (done := done + 1) % _TICK:
            progress(min(done, total - 1), total)

    with scratch_folder() as old:
        restore_files(kept, old)
        moved = {each.id for each in moves}
        written = write_tables(tables, [each for each in mends if each.id not in moved], old, folder, tick)
        if has_classes:
            images = list(dataset.instances.values_list("source_file", flat=True))
            write_moves(moves, images, lambda sha256: store.read(file_name(sha256)), folder, written)
        written.unwritten |= contested
        note.write_companions(written, folder)
    kinds, lacking = Counter(each.kind for each in written.mends), len(written.unwritten)
    warning = (
        f"The source cannot hold all that was ruled on {counted(lacking, 'question')}: see {note.UNWRITTEN}."
    )
    warnings, rows = [warning] * bool(lacking), dataset.instances.filter(supersedes=None)
    held = rows.exclude(source_file="").values("source_file", "source_row", "source_part").distinct().count()
    if unkept := rows.count() - held:
        warnings.append(
            f"These tables lack at least {counted(unkept, 'question')} of the dataset, whose file was not kept. "
            "Import the whole source with `pixelproof import --update`."
        )
    return WrittenBack(
        held - kinds["dropped"],
        labels,
        corrected=kinds["corrected"],
        labelled=kinds["labelled"],
        rewritten=kinds["rewritten"],
        dropped=kinds["dropped"],
        files=files + [MOVES] * has_classes,
        changed_files=sorted(written.patches),
        patch=note.PATCH if (folder / note.PATCH).exists() else None,
        not_written=[{"id": key, "reason": why} for key, why in written.unwritten.items()],
        warnings=warnings,
    )


def _ruled(dataset: Dataset) -> tuple[list[Mend], dict[str, str]]:
    """With a word, by id, on each row whose ruling an update has put in doubt. It stays as its authors left it."""
    labels = Labels(dataset)
    ruled = {row.id: words for row, words in labels.contested()}
    contested = {
        key: f"It was ruled {ruled[pk]} in an earlier version, and waits for a new ruling."
        for some in batched(ruled)
        for pk, key in Instance.objects.filter(pk__in=some).order_by("pk").values_list("pk", "key")
    }
    return [mend for mend in _mends(dataset, labels) if mend.id not in contested], contested


def _mends(dataset: Dataset, labels: Labels) -> Iterator[Mend]:
    rewrites, reasons = latest_rewrites(dataset), hooks.ruling_reasons(dataset=dataset)
    rows = labels.affected().filter(supersedes=None).defer("scene", "extra").order_by("pk")
    rewritten = rows.filter(ruling=Instance.Ruling.REWRITTEN).in_bulk()
    for instance in rows.iterator(2000):
        if not (label := labels.final(instance)).ruled_on:
            continue
        ruled = instance
        if label.ruled_on == COPY and label.ruling == Instance.Ruling.REWRITTEN and not instance.ruling:
            copies = [rewritten[pk] for pk in labels.ruled_beside(instance) if pk in rewritten]
            ruled = _rewritten_alike(copies, rewrites, labels) or instance
        if (last := last_wording(ruled, rewrites)) is not instance:
            label = labels.final(last)
        recorded = _content(instance, dataset.target_of(instance))
        final = None if label.left_out else _content(last, label.target)
        if final and ruled.options != instance.options:
            final = _in_order_of(instance, ruled, label.target, final)
        if final != recorded:
            place = instance.source_file, instance.source_row or 0, instance.source_part or 0
            reason = reasons.get(last.pk) or reasons.get(ruled.pk, "")
            doubt = "" if label.ruling == Instance.Ruling.INVALID else label.left_out
            yield Mend(instance.key, *place, recorded, final, reason, instance.image_id or "", doubt)


def _rewritten_alike(
    copies: list[Instance], rewrites: Mapping[int | None, Instance], labels: Labels
) -> Instance | None:
    """The first of these copies, unless their rewrites differ: nothing then says which one a further copy follows."""
    lasts = [last_wording(each, rewrites) for each in copies]
    said = {(each.question, frozenset(each.options), labels.final(each).answer) for each in lasts}
    return copies[0] if len(said) == 1 else None


def _in_order_of(copy: Instance, ruled: Instance, target: Target, new: Content) -> Content:
    """A copy keeps its own order of options, which a benchmark may have rotated on purpose."""
    come = [each for each in new.options if each not in ruled.options]
    gone = [each for each in ruled.options if each not in new.options]
    replaced = dict(zip(gone, come, strict=False))
    kept = (replaced.get(each, each) for each in copy.options)
    options = (*(each for each in kept if each in new.options), *come[len(gone) :])
    form = replace(target.form, options=options)
    accepted = ((form.kind == Kind.MULTIPLE and form.parse(each)) or each for each in new.accepted)
    return Content(new.question, options, tuple(accepted))


def _content(instance: Instance, target: Target) -> Content:
    return Content(instance.question, tuple(instance.options), target.accepted)
