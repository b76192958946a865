"""The statistics of some of a study's instances: all of them, a group, a profile or a world."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from pixelproof.apps.console.lazy import LazyRows
from pixelproof.infrastructure.columns import coded
from pixelproof.stats.agreement import NAMES, Agreement, agreement, agreement_on_answers, specific_agreement
from pixelproof.stats.intervals import Estimate, proportion_both_ways, undefined
from pixelproof.stats.ratings import Codes, Floats, Ratings
from review.reports.review_arrays import ReviewArrays

VALID, FLAGGED = False, True
_ONLY_ON_DOUBT = "Only doubtful instances got a second review, so the pairs of reviews are no fair sample."
_QUICK = "The study was quick: no verdict was asked where an answer matched, so verdicts cannot be compared."


# A cell holds these sums over one world's instances within a slice: from the second on, over the fully reviewed
# ones. Each instance adds to `_AGREEING` the share of its pairs of reviews that agree on validity, and to `_RIGHT`
# the share of its blind answers that match the recorded one. Each share is followed by its denominator.
_SKIPPED, _FLAGGED_BY_ALL, _FLAGGED, _COMPLETE, _AGREEING, _PAIRED, _RIGHT, _ANSWERED = range(8)


@dataclass(eq=False)
class Slice:
    """Rates are over fully reviewed instances, and the others are counted beside them."""

    name: str
    arrays: ReviewArrays
    members: Codes  # the places of its items in the arrays
    cells: Floats

    @classmethod
    def of(cls, name: str, arrays: ReviewArrays, members: Codes) -> Self:
        return cls(name, arrays, members, _cells(arrays, members, arrays.world[members])[1])

    def by(self, field: str, *, flagged_first: bool = False) -> Sequence["Slice"]:
        """By name, or those with the most instances flagged by all, and then by some, first."""
        arrays = self.arrays
        names, part = coded(arrays.items[field][self.members].tolist())
        keys, cells = _cells(arrays, self.members, part * len(arrays.worlds) + arrays.world[self.members])
        members = self.members[part.argsort(kind="stable")]
        owner = keys // len(arrays.worlds)
        ends, cell_ends = ([0, *np.bincount(each).cumsum().tolist()] for each in (part, owner))

        @cache
        def one(at: int) -> Slice:
            own = members[ends[at] : ends[at + 1]], cells[cell_ends[at] : cell_ends[at + 1]]
            return Slice(names[at] or "(none)", arrays, *own)

        if not flagged_first:
            return LazyRows(one, range(len(names)))
        flags = [-np.bincount(owner, cells[:, column]) for column in (_FLAGGED, _FLAGGED_BY_ALL)]
        return LazyRows(one, np.lexsort(flags).tolist())

    @cached_property
    def complete(self) -> Codes:
        return self.members.compress(self.arrays.complete[self.members])

    @property
    def instances(self) -> int:
        return int(self._sums[_COMPLETE])

    @property
    def unfinished(self) -> int:
        return len(self.members) - self.instances

    @property
    def skipped(self) -> int:
        """Instances that someone skipped, whether or not another has reviewed them since."""
        return int(self._sums[_SKIPPED])

    @property
    def outcomes(self) -> tuple[int, int, int]:
        """Instances flagged by nobody, by some of their reviewers, and by all."""
        by_all, by_any, complete = (int(self._sums[at]) for at in (_FLAGGED_BY_ALL, _FLAGGED, _COMPLETE))
        return complete - by_any, by_any - by_all, by_all

    @cached_property
    def flagged_share(self) -> Estimate:
        """Of instances, those that anyone flagged."""
        return proportion_both_ways(self.cells[:, _FLAGGED : _COMPLETE + 1])

    @cached_property
    def percent_agreement(self) -> Estimate:
        """On validity: the same figure as in `validity`, without the cost of the other statistics."""
        if why_not := self.why_no_agreement:
            return undefined(why_not)
        return proportion_both_ways(self.cells[:, _AGREEING : _PAIRED + 1])

    @cached_property
    def accuracy(self) -> Estimate:
        """Blind answers that match the recorded one. `n` counts instances: answers to one are not independent."""
        return proportion_both_ways(self.cells[:, _RIGHT : _ANSWERED + 1])

    @cached_property
    def accuracy_with_same_answers(self) -> Estimate:
        """It also counts an answer whose reviewer said that it differs from the recorded one only in form."""
        return self._accuracy_by(self.arrays.matches + self.arrays.same_answer)

    @cached_property
    def final_accuracy(self) -> Estimate:
        """Against the labels as rulings have left them, without the instances that are left out of scores."""
        return self._accuracy_by(self.arrays.final_matches)

    @property
    def same_answers(self) -> int:
        return self.times(self.arrays.same_answer)

    def _accuracy_by(self, right: Floats) -> Estimate:
        """From 0, 1 or not a number, for each review."""
        reviews = self._reviews.compress((self.arrays.scored & ~np.isnan(right))[self._reviews])
        items, item = np.unique(self.arrays.item[reviews], return_inverse=True)
        shares = np.bincount(item, right[reviews]) / np.bincount(item)
        _, world = np.unique(self.arrays.world[items], return_inverse=True)
        return proportion_both_ways(np.column_stack([np.bincount(world, shares), np.bincount(world)]))

    @property
    def why_no_agreement(self) -> str:
        """Why the way that the study was run allows no figure for agreement on verdicts. Empty if it allows one."""
        study = self.arrays.study
        return _QUICK if study.quick else _ONLY_ON_DOUBT if study.second_on_doubt else ""

    @cached_property
    def validity_ratings(self) -> Ratings:
        return self.ratings_of(self.arrays.invalid)

    @cached_property
    def validity(self) -> Agreement:
        if why_not := self.why_no_agreement:
            return Agreement(*[undefined(why_not)] * len(NAMES))
        return agreement(self.validity_ratings)

    @cached_property
    def flag_agreement(self) -> Estimate:
        return self.agreement_on(self.arrays.invalid)

    @cached_property
    def answer_agreement(self) -> Agreement:
        """On the blind answers, with "I can't tell" as one of them."""
        if self.arrays.study.second_on_doubt:
            return Agreement(*[undefined(_ONLY_ON_DOUBT)] * len(NAMES))
        items = np.unique(self.arrays.item[self._answers])
        options, offered = (each[items] for each in self.arrays.options)
        alike = bool(options.all()) and len(np.unique(offered)) == 1
        used, codes = np.unique(self.arrays.answer_labels[self._answers], return_inverse=True)
        # An option that nobody chose is a category too.
        categories = max(len(used), int(options[0]) + bool(self.cannot_tell) if alike else 0)
        ratings = self._ratings(self._answers, codes, tuple(range(categories)))
        return agreement_on_answers(ratings, options, alike=alike)

    @property
    def cannot_tell(self) -> int:
        return int(self.arrays.reviews["answer"][self._answers].tolist().count(None))

    def ratings_of(self, raised: Any) -> Ratings:
        """From a truth value for each review. Raising no flag is a rating, so there are always two categories."""
        return self._ratings(self._reviews, raised[self._reviews].astype(np.intp), (VALID, FLAGGED))

    def agreement_on(self, raised: Any) -> Estimate:
        """If one reviewer raises this flag, how often another does."""
        if why_not := self.why_no_agreement:
            return undefined(why_not)
        return specific_agreement(self.ratings_of(raised), FLAGGED)

    def times(self, raised: Any) -> int:
        """How many of its reviews this is true of."""
        return int(raised[self._reviews].sum())

    def share_with(self, raised: Any) -> Estimate:
        """Of instances, those with a review for which this is true."""
        worlds, hit = self.arrays.world[self.complete], self.arrays.per_item(raised)[self.complete] > 0
        return proportion_both_ways(np.column_stack([np.bincount(worlds, hit), np.bincount(worlds)]))

    @cached_property
    def _sums(self) -> list[float]:
        sums: list[float] = self.cells.sum(axis=0).tolist()
        return sums

    @cached_property
    def _reviews(self) -> Codes:
        return self.arrays.reviews_of(self.complete)

    @property
    def _answers(self) -> Codes:
        return self._reviews.compress(self.arrays.answered[self._reviews])

    def _ratings(self, reviews: Codes, labels: Codes, categories: tuple[Hashable, ...]) -> Ratings:
        arrays = self.arrays
        items, item = np.unique(arrays.item[reviews], return_inverse=True)
        raters, rater = np.unique(arrays.rater[reviews], return_inverse=True)
        names = tuple(arrays.raters[each] for each in raters)
        return Ratings(item, rater, labels, names, categories, arrays.world[items] if len(items) else None)


def _cells(arrays: ReviewArrays, members: Codes, keys: Codes) -> tuple[Codes, Floats]:
    """The distinct keys in order, and the sums for each."""
    size, flagged, answers = arrays.sizes, arrays.flagged, arrays.per_item(arrays.scored)
    agreeing = (size > 1) * (1 - 2 * flagged * (size - flagged) / (size * (size - 1)).clip(1))
    right = arrays.per_item(np.nan_to_num(arrays.matches) * arrays.scored) / answers.clip(1)
    counted = (flagged == size, flagged > 0, 1, agreeing, size > 1, right, answers > 0)
    distinct, cell = np.unique(keys, return_inverse=True)
    summands = (arrays.skips > 0, *(arrays.complete * each for each in counted))
    return distinct, np.array([np.bincount(cell, each[members]) for each in summands], float).T
