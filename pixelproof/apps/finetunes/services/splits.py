"""Splits a dataset, and writes a split as conversations."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pixelproof.answers import Kind
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.entries import Entries, in_order
from pixelproof.apps.catalog.services.exporting import whole_folder
from pixelproof.apps.finetunes.models import Finetune, Split
from pixelproof.apps.finetunes.params import SplitDataset
from pixelproof.apps.finetunes.services.usable import Usable, require_trainable
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.formats.writing.rows import write_lines
from pixelproof.formats.writing.sft import sft_row
from pixelproof.infrastructure.batches import batched
from pixelproof.infrastructure.moments import one_moment
from pixelproof.lora.balance import Balancer
from pixelproof.lora.design import Design
from pixelproof.lora.partition import Partition, partitions

PARTS = ("train", "validation", "test")
_PAGE = 500


def check_split(params: SplitDataset) -> Dataset:
    require_trainable(dataset := get_dataset(name=params.dataset))
    return dataset


@one_moment()
def export_splits(
    params: SplitDataset, *, out: Path, progress: Progress = no_progress
) -> list[dict[str, Any]]:
    """One split goes into `out`, and several into split-1, split-2 and so on inside it."""
    dataset, design = check_split(params), params.design
    usable, summaries = Usable(dataset), []
    found = list(partitions(usable.candidates, design, noun=usable.dataset.task_noun))
    with whole_folder(out) as work:
        for number, partition in enumerate(found, 1):
            name = "" if len(found) == 1 else f"split-{number}"
            folder, split = work / name, split_of(partition, usable)
            write_parts(usable=usable, split=split, design=design, folder=folder, progress=progress)
            left_out = usable.left_out | partition.left_out
            write_lines(
                folder / "excluded.jsonl", ({"id": key, "reason": why} for key, why in left_out.items())
            )
            summaries.append(split.summary | {"folder": str(out / name)})
    return summaries


def describe(made: dict[str, Any]) -> str:
    worlds = made["test_worlds"]
    lines = [
        f"{made['folder']}: {made['train']:,} to train on, {made['validation']:,} for validation, "
        f"{made['test']:,} to test on.",
        f"  Held out: {', '.join(worlds[:10])}" + (f" and {len(worlds) - 10:,} more" if worlds[10:] else ""),
        *(
            f"  Left out, see excluded.jsonl: {count:,} ({reason})"
            for reason, count in made["left_out"].items()
        ),
    ]
    return "\n".join(lines)


def split_of(partition: Partition, usable: Usable) -> Split:
    """Not yet saved."""
    members = {part: [each.id for each in getattr(partition, part)] for part in PARTS}
    summary = {part: len(ids) for part, ids in members.items()} | {
        "held_out": partition.label,
        "test_worlds": sorted({each.world for each in partition.test}),
        "left_out": dict(Counter((usable.left_out | partition.left_out).values())),
    }
    return Split(label=partition.label, repeat=partition.repeat, members=members, summary=summary)


def member_rows(finetune: Finetune) -> Iterator[Sequence[str]]:
    """A header, then the instances. One that trains on a folder has none."""
    yield "id", "world", "image_sha256", "part"
    if finetune.split and finetune.dataset:
        sides = {pk: part for part, ids in finetune.split.members.items() for pk in ids}
        rows = finetune.dataset.instances.order_by("pk").values_list("pk", "key", "task", "image")
        yield from ((*row, sides[pk]) for pk, *row in rows.iterator(chunk_size=5000) if pk in sides)


def write_parts(
    *,
    usable: Usable,
    split: Split,
    design: Design,
    folder: Path,
    parts: Collection[str] = PARTS,
    progress: Progress = no_progress,
) -> None:
    # A ruling made since the split counts too.
    members = {part: [pk for pk in split.members[part] if pk in usable.ids] for part in parts}
    done, total = 0, sum(map(len, members.values()))
    entries = Entries(usable.labels)

    def rows(ids: Sequence[int], balancer: Balancer | None) -> Iterator[Mapping[str, object]]:
        nonlocal done
        for page in batched(ids, _PAGE):
            for instance in in_order(usable.dataset.instances.filter(pk__in=page)):
                entry = entries.of(instance, usable.labels.final(instance))
                record = entry.record
                if balancer and record.answer_kind == Kind.CHOICE:
                    options = balancer.arrange(record.task, record.options, record.answer)
                    entry = dataclasses.replace(entry, record=dataclasses.replace(record, options=options))
                yield sft_row(entry, usable.labels.terms, folder) | {"world": instance.task}
                progress(done := done + 1, total)

    folder.mkdir(exist_ok=True)
    for part, ids in members.items():
        # The test keeps its order, which is the one that `evaluate` and the reviewers see.
        balancer = (
            Balancer(f"{design.seed} {split.repeat} {part}") if design.balance and part != "test" else None
        )
        write_lines(folder / f"{part}.jsonl", rows(ids, balancer))
