"""A dataset's instances as arrays, with their rulings applied: what the model report is counted from."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce, Concat, NullIf
from numpy.typing import NDArray

from pixelproof import answers
from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.standings import settled_statuses
from pixelproof.apps.console.columns import ListLength, coded, columns, integers, packed_columns, unpacked
from pixelproof.apps.evaluations.services.items import Item, ruled_items
from pixelproof.stats.ratings import Codes, Floats

CHANCE = "chance"  # among the fields to read, if `chance` is wanted
# What chance depends on, in one column: the number of options, or else the answer's kind, a space and the answer.
_GUESS: Any = Coalesce(
    Cast(NullIf(ListLength("options"), 0), TextField()),
    Concat("answer_kind", Value(" "), "answer", output_field=TextField()),
)


class InstanceArrays:
    """Each array has an entry for every instance, in the dataset's order. `more` names further fields to read."""

    def __init__(self, dataset: Dataset, more: Sequence[str] = ()) -> None:
        self.dataset = dataset
        names = [name for name in ("task", *more) if name not in ("pk", "version")]
        fields = {name: _GUESS if name == CHANCE else name for name in names}
        version = Coalesce("version", 0, output_field=BigIntegerField())
        pks, versions, *others = packed_columns(dataset.instances.all(), "pk", version, *fields.values())
        self._read = dict(zip(fields, map(unpacked, others), strict=True))
        ids = integers(pks)
        self._order = ids.argsort(kind="stable")
        self.ids = ids[self._order]
        self.tasks, self.task = self.coded("task")
        self.version: Codes = integers(versions).astype(np.intp)[self._order]

        # A world is a version of a task. They are numbered by name, and `first` has an instance of each.
        both = self.task * (self.version.max(initial=0) + 1) + self.version
        _, self.first, self.world = np.unique(both, return_index=True, return_inverse=True)
        statuses = settled_statuses(dataset)
        subjects = zip(self.version[self.first].tolist(), self.task[self.first].tolist(), strict=True)
        found = [statuses.get(version or self.tasks[task], "open") for version, task in subjects]
        self.standing = np.array(found, dtype=object)  # of each world

        ruled = list(ruled_items(dataset).values())
        self.ruled: dict[int, Item] = {
            item.id: item for item in compress(ruled, self.locate([item.id for item in ruled])[1])
        }
        self.invalid = np.isin(self.ids, [item.id for item in self.ruled.values() if item.invalid])
        self.counted = ~self.invalid & (self.standing != Standing.Ruling.REJECTED.value)[self.world]

    def coded(self, field: str, *, key: Any = None) -> tuple[list[Any], Codes]:
        names, codes = coded(self._read[field], key=key)
        return names, codes[self._order]

    def locate(self, ids: Sequence[int] | NDArray[np.int64]) -> tuple[Codes, NDArray[np.bool_]]:
        """The places of those ids that are the dataset's, and which those are."""
        wanted = np.asarray(ids, np.int64)
        places = self.ids.searchsorted(wanted)
        held = np.append(self.ids, -1)[places] == wanted
        return places[held], held

    def read(self, rows: QuerySet[Instance], *fields: Any) -> tuple[Codes, list[list[Any]]]:
        """Further columns of some instances, with their places. One that came since the first reading is left out."""
        ids, *found = columns(rows, "pk", *fields)
        places, held = self.locate(ids)
        return places, found if held.all() else [[each[at] for at in np.flatnonzero(held)] for each in found]

    @cached_property
    def chance(self) -> Floats:
        """Without options, chance is a uniform guess among the answers that the world has in this dataset."""
        texts, guess = self.coded(CHANCE)
        choices = np.array([int(text) if text.isdecimal() else 0 for text in texts], np.intp)[guess]
        for at, item in zip(self.ids.searchsorted(list(self.ruled)), self.ruled.values(), strict=True):
            if not item.options:
                guess[at] = len(texts)
                texts.append(f"{item.kind} {item.right}")
        parts = [text.partition(" ") for text in texts]
        meanings, meaning = coded(
            [answers.key(answer, kind) if space else "" for kind, space, answer in parts]
        )
        open_ended = (choices == 0) & self.counted
        seen = np.unique((self.world * len(meanings) + meaning[guess])[open_ended]) // len(meanings)
        choices[open_ended] = np.bincount(seen)[self.world[open_ended]]
        return np.asarray(1 / choices.clip(1))
