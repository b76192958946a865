"""Makes a staged source its dataset's next version.

The new instances and their replies are first stored where nothing shows them. One short transaction then puts them in
the place of the old ones, so the dataset gets the whole update or none, and reviewers hardly wait.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from operator import itemgetter
from typing import Any

from django.db import transaction

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import hidden_dataset
from pixelproof.apps.catalog.services.importing import storing
from pixelproof.apps.catalog.services.importing.comparing import REMOVED, UNCHANGED, Difference, rewrites_of
from pixelproof.apps.catalog.services.importing.spool import Spool, open_spool
from pixelproof.apps.catalog.services.importing.staging import PLACE, Staged
from pixelproof.apps.catalog.services.versions import record_version
from pixelproof.apps.console import hooks
from pixelproof.infrastructure.batches import let_others_write, set_columns


def update(
    *,
    dataset: Dataset,
    about: storing.About,
    staged: Staged,
    difference: Difference,
    tick: Callable[[], None],
    finish: Callable[[], None],
) -> None:
    """As `storing.store`."""
    number = dataset.version_number + 1
    staged.used_images = _images_of(staged, difference)
    with storing.stored_files(about, staged, tick), open_spool() as extras:
        waiting = hidden_dataset(metric=about.metric or dataset.metric)
        columns = ["dataset_id", "added_in", "previous_id", "change", *staged.columns]
        rows = _sort_out(staged, difference, extras)
        # Read to their end before any is written, so that nobody waits for the unchanged rows to be passed over.
        with open_spool() as successors:
            for row in rows:
                successors.append((waiting.pk, number, *row))
            storing.insert(Instance, columns, successors)
        heirs = waiting.instances.filter(previous__gt=0).exclude(change=Instance.Change.CHANGED)
        hooks.before_update(heirs=heirs, tick=tick)
        stored = dict(waiting.instances.values_list("key", "pk"))
        staged.left_out = {key: why for key, why in staged.left_out.items() if key in stored}
        pairs: dict[str, list[tuple[int | None, int | None]]] = defaultdict(list)
        pairs[REMOVED] += ((pk, None) for pk in difference.removed)
        for each in difference.successors.values():
            pairs[each.kind].append((each.replaces, stored[each.key]))
        pairs.pop(UNCHANGED, None)
        let_others_write()
        with transaction.atomic():
            _hand_on_standings(dataset, difference.renamed_tasks)
            retired = difference.retired
            set_columns(
                Instance, ["retired_in"], ((number, pk) for pk in (*retired, *rewrites_of(dataset, retired)))
            )
            set_columns(Instance, ["key"], _renamings(difference.renamed))
            set_columns(Instance, PLACE, difference.moved)
            set_columns(Instance, ["extra"], extras)
            rewritten = list(
                heirs.filter(change=UNCHANGED, ruling="", previous__ruling=Instance.Ruling.REWRITTEN)
            )
            waiting.instances.update(dataset=dataset)
            for heir in rewritten:
                _hand_on_rewrite(dataset, heir)
            waiting.delete()
            dataset.left_out_rows.all().delete()
            storing.apply_findings(storing.described(dataset.name, about), staged)
            if difference.makes_a_version:
                former = {pk: old for pk, (old, _) in difference.renamed.items()}
                record_version(
                    dataset, source=about.source, rows=pairs, former_ids=former, **difference.counts
                )
            finish()
    hooks.after_update(dataset=dataset)


def _hand_on_standings(dataset: Dataset, renamed: Mapping[str, str]) -> None:
    """What is known of a task holds under its new name."""
    standings = {each.task: each for each in dataset.standings.all()} if renamed else {}
    for task, earlier in renamed.items():
        if (
            earlier in standings
            and task not in standings
            and not dataset.instances.filter(task=task).exists()
        ):
            standing = copy(standings[earlier])
            standing.pk, standing.task = None, task
            standing.save()


def _hand_on_rewrite(dataset: Dataset, heir: Instance) -> None:
    """It asks what an adjudicator had rewritten, with the same key, so it gets the same rewrite."""
    while (
        heir.previous
        and (old := heir.previous.rewrite)
        and not dataset.instances.filter(key=old.key).exists()
    ):
        Instance.objects.filter(pk=heir.pk).update(ruling=Instance.Ruling.REWRITTEN)
        new = copy(old)
        new.pk, new.supersedes, new.previous, new.change, new.task = None, heir, old, UNCHANGED, heir.task
        new.added_in, new.retired_in = heir.added_in, 0
        new.ruling, new.corrected_answer, new.added_answers = "", "", []  # they reach it as its copy's
        new.save()
        heir = new


def _images_of(staged: Staged, difference: Difference) -> set[str]:
    """Of the new instances. An unchanged row keeps its image file, even where the source has encoded it anew."""
    if not staged.pictures:
        return set()
    images = itemgetter(*map(staged.columns.index, ("image_id", "more_images")))
    rows = (images(row) for at, row in enumerate(staged.instances) if at in difference.successors)
    return {sha256 for first, more in rows for sha256 in (first, *json.loads(more))}


def _sort_out(staged: Staged, difference: Difference, extras: Spool) -> Iterator[Sequence[Any]]:
    """Gives the rows of the new instances, and sets aside the new extra columns of those that stay."""
    key, task, extra = map(staged.columns.index, ("key", "task", "extra"))
    for at, row in enumerate(staged.rows()):
        if successor := difference.successors.get(at):
            values = list(row)
            values[key], values[task] = successor.key, successor.task
            yield successor.previous, successor.change, *values
        if pk := difference.annotated.get(at):
            extras.append((row[extra], pk))


def _renamings(renamed: Mapping[int, tuple[str, str]]) -> Iterator[tuple[str, int]]:
    """Each new id with its instance, in an order in which no two instances ever have the same."""
    holders = {old: pk for pk, (old, _) in renamed.items()}
    for first, (old, _) in renamed.items():
        chain, key = [], old
        while key in holders:
            chain.append(holders.pop(key))
            key = renamed[chain[-1]][1]
        if chain and key == old:  # they pass their ids round, so one must let go first
            yield f"\N{REPLACEMENT CHARACTER}{first}", first
        yield from ((renamed[pk][1], pk) for pk in reversed(chain))
