"""A study's instances and their finished reviews as arrays, which the report's statistics are counted from."""

from collections.abc import Hashable
from functools import cache, cached_property
from typing import Any

import numpy as np

from pixelproof import answers
from pixelproof.apps.console.columns import coded, columns
from pixelproof.stats.ratings import Codes
from review.models import Assignment, Item, Study
from review.models.assignments import FLAGS

_OF_INSTANCE = ("task", "profile", "experiment", "version", "answer_kind", "answer", "ruling")
_FLAGS = tuple(f"flag_{flag}" for flag in FLAGS)


class ReviewArrays:
    """Practice, checks and excluded reviewers are left out, as in `results`.

    `items` and `reviews` hold columns by field, in the order of the items, and then of the reviewers.
    """

    def __init__(self, study: Study, *, pseudonyms: bool = False) -> None:
        fields = {name: name for name in ("pk", "group", "targeted")} | {
            n: f"instance__{n}" for n in _OF_INSTANCE
        }
        items = _read(study.items.filter(role=Item.Role.REGULAR), fields)
        self.items = _taken(items, items["pk"].astype(int).argsort())
        ids = self.items["pk"].astype(int)
        self.targeted = self.items["targeted"].astype(bool)
        self.worlds, self.world = coded(self.items["task"].tolist())

        states = (Assignment.State.DONE, Assignment.State.SKIPPED)
        names = ("item", "reviewer", "state", "answer", "answer_matches", "valid", *_FLAGS)
        rows = _read(
            Assignment.objects.counted().filter(item__study=study, state__in=states),
            dict(zip(names, names, strict=True)),
        )
        item, reviewer = rows["item"].astype(int), rows["reviewer"].astype(int)
        known = np.isin(item, ids)  # a targeted study may have grown between the two readings
        done = rows["state"] == Assignment.State.DONE.value
        self.skipped = np.isin(ids, item[~done])
        order = np.lexsort((reviewer, item))
        order = order[(done & known)[order]]
        self.reviews = _taken(rows, order)
        self.item: Codes = ids.searchsorted(item[order])  # of each review
        people = {each.pk: each.pseudonym if pseudonyms else each.name for each in study.reviewers.all()}
        self.raters, self.rater = coded([people[pk] for pk in reviewer[order].tolist()])

        self.raised = {flag: self.reviews[f"flag_{flag}"].astype(bool) for flag in FLAGS}
        self.invalid = ~self.reviews["valid"].astype(bool)
        self.matches = self.reviews["answer_matches"].astype(
            float
        )  # not a number where no answer was collected
        self.answered = ~np.isnan(self.matches)
        self.sizes = np.bincount(self.item, minlength=len(ids))
        self.starts = self.sizes.cumsum() - self.sizes
        self.complete = self.sizes >= study.reviews_per_item
        self.flagged = self.per_item(self.invalid)

    def per_item(self, values: Any) -> Any:
        """Sums a value per review into a value per item."""
        return np.bincount(self.item, values, len(self.sizes))

    def reviews_of(self, items: Codes) -> Codes:
        sizes = self.sizes[items]
        return np.asarray(
            np.repeat(self.starts[items] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        )

    @cached_property
    def answer_labels(self) -> Codes:
        """A code for each review's blind answer, the same for answers that mean the same."""
        codes: dict[Hashable, int] = {}

        @cache
        def code(answer: str | None, kind: str) -> int:
            label = answer if answer is None or kind == answers.Kind.CHOICE else answers.key(answer, kind)
            return codes.setdefault(label, len(codes))

        return np.array(
            list(map(code, self.reviews["answer"], self.items["answer_kind"][self.item])), np.intp
        )


def _read(rows: Any, fields: dict[str, str]) -> dict[str, Any]:
    found = columns(rows, *fields.values())
    return {name: np.array(values, dtype=object) for name, values in zip(fields, found, strict=True)}


def _taken(table: dict[str, Any], rows: Codes) -> dict[str, Any]:
    return {name: values[rows] for name, values in table.items()}
