"""A study's instances and their finished reviews as arrays, which the report's statistics are counted from."""

from collections.abc import Hashable
from functools import cache, cached_property
from typing import Any

import numpy as np

from pixelproof.answers import AnswerForm, Kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.labels import Label
from pixelproof.infrastructure.columns import coded, columns
from pixelproof.stats.ratings import Codes
from review.models import Assignment, Item, Study
from review.models.assignments import FLAGS
from review.reports.results import finals

_OF_INSTANCE = ("task", "profile", "experiment", "version", "answer_kind", "answer", "ruling")
_FLAGS = tuple(f"flag_{flag}" for flag in FLAGS)


class ReviewArrays:
    """Practice, checks and excluded reviewers are left out, as in `results`.

    `items` and `reviews` hold columns by field, in the order of the items, and then of the reviewers.
    """

    def __init__(self, study: Study, *, pseudonyms: bool = False) -> None:
        self.study = study
        fields = {name: name for name in ("pk", "instance", "group", "targeted")} | {
            n: f"instance__{n}" for n in _OF_INSTANCE
        }
        items = _read(study.items.filter(role=Item.Role.REGULAR), fields)
        self.items = _taken(items, items["pk"].astype(int).argsort())
        ids = self.items["pk"].astype(int)
        self.targeted = self.items["targeted"].astype(bool)
        self.worlds, self.world = coded(self.items["task"].tolist())

        states = (Assignment.State.DONE, Assignment.State.SKIPPED)
        names = (
            "item",
            "reviewer",
            "state",
            "answer",
            "answer_matches",
            "valid",
            "same_answer",
            "category",
            *_FLAGS,
        )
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
        self.same_answer = self.reviews["same_answer"].astype(bool) & (self.matches == 0)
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
    def finals(self) -> dict[int, Label]:
        """By an item's place, for those that a ruling or a defect may touch. Any other is as recorded."""
        found = finals(self.study)
        return {at: found[pk] for at, pk in enumerate(self.items["instance"].tolist()) if pk in found}

    @cached_property
    def final_matches(self) -> Any:
        """As `matches`, against the final labels. Not a number where the instance is left out of scores."""
        matches = self.matches.copy()
        for at, final in self.finals.items():
            for review in range(self.starts[at], self.starts[at] + self.sizes[at]):
                if self.answered[review]:
                    matches[review] = (
                        np.nan if final.left_out else final.accepts(self.reviews["answer"][review])
                    )
        return matches

    @cached_property
    def answer_labels(self) -> Codes:
        """A code for each review's blind answer, the same for answers that mean the same."""
        codes: dict[Hashable, int] = {}
        given, kinds = self.reviews["answer"], self.items["answer_kind"]

        @cache
        def code(answer: str | None, kind: str) -> int:
            as_stored = answer is None or kind in (Kind.CHOICE, Kind.MULTIPLE)
            return codes.setdefault(answer if as_stored else AnswerForm(kind).key(answer or ""), len(codes))

        labels = np.array(list(map(code, given, kinds[self.item])), np.intp)
        # Where an instance's answers seem to differ, its options, unit or question may still make them agree.
        differing = np.unique(self.item[labels != labels[self.starts[self.item]]])
        places = {self.items["instance"][at]: at for at in differing if kinds[at] != Kind.CHOICE}
        for pk, instance in Instance.objects.only(*Instance.FORM_FIELDS).in_bulk(places).items():
            form, first = instance.form, dict[str, int]()
            for review in self.reviews_of(np.array([places[pk]])):
                if given[review] is not None:
                    labels[review] = first.setdefault(form.key(given[review]), labels[review])
        return labels


def _read(rows: Any, fields: dict[str, str]) -> dict[str, Any]:
    found = columns(rows, *fields.values())
    return {name: np.array(values, dtype=object) for name, values in zip(fields, found, strict=True)}


def _taken(table: dict[str, Any], rows: Codes) -> dict[str, Any]:
    return {name: values[rows] for name, values in table.items()}
