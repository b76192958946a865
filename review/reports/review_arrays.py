"""A study's instances and their reviews as arrays, which every figure of its account is counted from."""

import json
from collections.abc import Hashable, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, BooleanField, ExpressionWrapper, F, Q, QuerySet, TextField
from django.db.models.functions import Cast, Round

from pixelproof.answers import AnswerForm, Kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.infrastructure.columns import coded, packed_columns, unpacked
from pixelproof.stats.ratings import Codes
from review.models import Assignment, Item
from review.models.assignments import FLAGS
from review.reports.rulings import StudyRulings

State = Assignment.State
PROOF_SHOWN = ExpressionWrapper(Q(proof_shown_at__isnull=False), BooleanField())
_OF_ITEM: dict[str, Any] = {
    **{name: name for name in ("pk", "instance", "group", "targeted")},
    **{name: f"instance__{name}" for name in ("dataset", "task", "profile", "experiment", "version")},
    **{name: f"instance__{name}" for name in ("answer_kind", "supersedes")},
    "options": Cast("instance__options", TextField()),
}
_OF_WORK: dict[str, Any] = {
    **{name: name for name in ("pk", "item", "reviewer", "state", "answer", "answer_matches", "valid")},
    **{name: name for name in ("same_answer", "category", "imported", *(f"flag_{flag}" for flag in FLAGS))},
    "unmatched": ExpressionWrapper(Assignment.UNMATCHED, BooleanField()),
    "proof_shown": PROOF_SHOWN,
    "milliseconds": Cast(Round(F("seconds") * 1000), BigIntegerField()),
}


class ReviewArrays:
    """`items`, `work` and `reviews` hold columns by field.

    `work` is all that anyone answered or skipped. `reviews` is the finished part of it by the `reviewers` who
    count, in the order of the items, and then of the reviewers.
    """

    def __init__(
        self,
        items: QuerySet[Item],
        work: QuerySet[Assignment],
        *,
        reviewers: Mapping[int, str],
        rulings: StudyRulings,
    ) -> None:
        self.study, self._rulings = rulings.study, rulings
        unsorted = _read(items, _OF_ITEM)
        self.items = _taken(unsorted, unsorted["pk"].astype(int).argsort())
        ids = self.items["pk"].astype(int)
        self.targeted = self.items["targeted"].astype(bool)
        self.worlds, self.world = coded(self.items["task"].tolist())

        self.work = rows = _read(work.filter(state__in=[State.ANSWERED, State.DONE, State.SKIPPED]), _OF_WORK)
        item, reviewer = rows["item"].astype(int), rows["reviewer"].astype(int)
        counts = np.isin(reviewer, list(reviewers)) & np.isin(item, ids)
        skips = item[counts & (rows["state"] == State.SKIPPED.value)]
        self.skips = np.bincount(ids.searchsorted(skips), minlength=len(ids))
        order = np.lexsort((reviewer, item))
        order = order[(counts & (rows["state"] == State.DONE.value))[order]]
        self.reviews = reviews = _taken(rows, order)
        self.item: Codes = ids.searchsorted(item[order])  # of each review
        self.raters, self.rater = coded([reviewers[pk] for pk in reviewer[order].tolist()])

        self.raised = {flag: reviews[f"flag_{flag}"].astype(bool) for flag in FLAGS}
        self.invalid = reviews["valid"].astype(float) == 0
        self.without_verdict = int(np.isnan(reviews["valid"].astype(float)).sum())  # as a quick study allows
        self.matches = reviews["answer_matches"].astype(float)  # not a number without an answer, or a label
        self.unmatched = reviews["unmatched"].astype(bool)
        self.answered = ~np.isnan(self.matches) | self.unmatched
        self.same_answer = reviews["same_answer"].astype(bool) & (self.matches == 0)
        self.sizes = np.bincount(self.item, minlength=len(ids))
        self.starts = self.sizes.cumsum() - self.sizes
        self.complete = self.sizes >= self.study.reviews_per_item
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
    def scored(self) -> Any:
        """The reviews that enter accuracy. One that was called in on doubt would give a wrong answer a second try."""
        matched = self.answered & ~self.unmatched
        if not self.study.second_on_doubt:
            return matched
        ids, first = self.reviews["pk"].astype(int), np.full(len(self.sizes), np.inf)
        np.minimum.at(first, self.item, ids)
        return matched & (ids == first[self.item])

    @cached_property
    def finals(self) -> dict[int, Label]:
        """By an item's place, for those that a ruling or a defect may touch. Any other is as recorded."""
        found = self._rulings.finals
        return {at: found[pk] for at, pk in enumerate(self.items["instance"].tolist()) if pk in found}

    @cached_property
    def final_matches(self) -> Any:
        """As `matches`, against the final labels. Not a number where the instance is left out of scores."""
        matches = self.matches.copy()
        for at, final in self.finals.items():
            for review in range(self.starts[at], self.starts[at] + self.sizes[at]):
                if not np.isnan(matches[review]):
                    given = self.reviews["answer"][review]
                    matches[review] = np.nan if final.left_out else final.accepts(given)
        return matches

    @cached_property
    def options(self) -> tuple[Codes, Codes]:
        """For each item: how many options it offers a choice of one from, or 0; and a code for the set of them."""
        is_choice = self.items["answer_kind"] == Kind.CHOICE.value
        texts, text = coded(np.where(is_choice, self.items["options"], "[]").tolist())
        offered = [tuple(sorted(each)) for each in json.loads(f"[{','.join(texts)}]")]
        return np.array(list(map(len, offered)), np.intp)[text], coded(offered)[1][text]

    @cached_property
    def answer_labels(self) -> Codes:
        """A code for each review's blind answer. Two answers to one instance share it if they mean the same."""
        given = self.reviews["answer"]
        codes: dict[Hashable, int] = {}
        labels = np.array([codes.setdefault(answer, len(codes)) for answer in given.tolist()], np.intp)
        differing = np.unique(self.item[labels != labels[self.starts[self.item]]])
        typed = differing[self.items["answer_kind"][differing] != Kind.CHOICE.value]
        places = dict(zip(self.items["instance"][typed].tolist(), typed.tolist(), strict=True))
        key = cache(AnswerForm.key)
        for pk, instance in Instance.objects.only(*Instance.FORM_FIELDS).in_bulk(places).items():
            form, first, at = instance.form, dict[str, int](), places[pk]
            for review in range(self.starts[at], self.starts[at] + self.sizes[at]):
                if given[review] is not None:
                    labels[review] = first.setdefault(key(form, given[review]), labels[review])
        return labels


def _read(rows: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    found = packed_columns(rows, *fields.values())
    return {name: _shared(unpacked(column)) for name, column in zip(fields, found, strict=True)}


def _shared(values: list[Any]) -> Any:
    """An array in which equal values are one object. Most columns repeat a few."""
    first: dict[Any, Any] = {}
    return np.fromiter(map(first.setdefault, values, values), object, len(values))


def _taken(table: dict[str, Any], rows: Codes) -> dict[str, Any]:
    return {name: values[rows] for name, values in table.items()}
