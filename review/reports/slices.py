"""The statistics of some of a study's instances: all of them, a group, a profile or a world."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from pixelproof.apps.console.lazy import LazyRows
from pixelproof.infrastructure.columns import coded
from pixelproof.stats.agreement import Agreement, agreement, specific_agreement
from pixelproof.stats.intervals import Estimate, proportion_both_ways
from pixelproof.stats.ratings import Codes, Floats, Ratings
from review.reports.review_arrays import ReviewArrays

VALID, FLAGGED = False, True


# A cell holds these sums over one world's instances within a slice: from the second on, over the fully reviewed
# ones. Each instance adds to `_AGREEING` the share of its pairs of reviews that agree on validity, and to `_RIGHT`
# the share of its blind answers that match the recorded one. Each share is followed by its denominator.
_SKIPPED, _FLAGGED_BY_ALL, _FLAGGED, _COMPLETE, _AGREEING, _PAIRED, _RIGHT, _ANSWERED = range(8)


@dataclass(eq=False)
class Slice:
    """Rates are over fully reviewed instances, and the others are counted beside them."""

    name: str
    ledger: ReviewArrays
    members: Codes  # the places of its items in the arrays
    cells: Floats

    @classmethod
    def of(cls, name: str, ledger: ReviewArrays, members: Codes) -> Self:
        return cls(name, ledger, members, _cells(ledger, members, ledger.world[members])[1])

    def by(self, field: str, *, flagged_first: bool = False) -> Sequence["Slice"]:
        """By name, or those with the most instances flagged by all, and then by some, first."""
        ledger = self.ledger
        names, part = coded(ledger.items[field][self.members].tolist())
        keys, cells = _cells(ledger, self.members, part * len(ledger.worlds) + ledger.world[self.members])
        members = self.members[part.argsort(kind="stable")]
        owner = keys // len(ledger.worlds)
        ends, cell_ends = ([0, *np.bincount(each).cumsum().tolist()] for each in (part, owner))

        @cache
        def one(at: int) -> Slice:
            own = members[ends[at] : ends[at + 1]], cells[cell_ends[at] : cell_ends[at + 1]]
            return Slice(names[at] or "(none)", ledger, *own)

        if not flagged_first:
            return LazyRows(one, range(len(names)))
        flags = [-np.bincount(owner, cells[:, column]) for column in (_FLAGGED, _FLAGGED_BY_ALL)]
        return LazyRows(one, np.lexsort(flags).tolist())

    @cached_property
    def complete(self) -> Codes:
        return self.members[self.ledger.complete[self.members]]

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
        return proportion_both_ways(self.cells[:, _AGREEING : _PAIRED + 1])

    @cached_property
    def accuracy(self) -> Estimate:
        """Blind answers that match the recorded one. `n` counts instances: answers to one are not independent."""
        return proportion_both_ways(self.cells[:, _RIGHT : _ANSWERED + 1])

    @cached_property
    def accuracy_with_same_answers(self) -> Estimate:
        """It also counts an answer whose reviewer said that it differs from the recorded one only in form."""
        return self._accuracy_by(self.ledger.matches + self.ledger.same_answer)

    @cached_property
    def final_accuracy(self) -> Estimate:
        """Against the labels as rulings have left them, without the instances that are left out of scores."""
        return self._accuracy_by(self.ledger.final_matches)

    @property
    def same_answers(self) -> int:
        return int(self.ledger.same_answer[self._reviews].sum())

    def _accuracy_by(self, right: Floats) -> Estimate:
        """From 0, 1 or not a number, for each review."""
        reviews = self._reviews.compress(~np.isnan(right[self._reviews]))
        items, item = np.unique(self.ledger.item[reviews], return_inverse=True)
        shares = np.bincount(item, right[reviews]) / np.bincount(item)
        _, world = np.unique(self.ledger.world[items], return_inverse=True)
        return proportion_both_ways(np.column_stack([np.bincount(world, shares), np.bincount(world)]))

    @cached_property
    def validity_ratings(self) -> Ratings:
        return self.ratings_of(self.ledger.invalid)

    @cached_property
    def validity(self) -> Agreement:
        return agreement(self.validity_ratings)

    @cached_property
    def flag_agreement(self) -> Estimate:
        return specific_agreement(self.validity_ratings, FLAGGED)

    @cached_property
    def answer_agreement(self) -> Agreement:
        """On the blind answers, with "I can't tell" as one of them."""
        labels = self.ledger.answer_labels[self._answers].tolist()
        places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
        codes = np.array([places[label] for label in labels], np.intp)
        return agreement(self._ratings(self._answers, codes, tuple(places)))

    @property
    def cannot_tell(self) -> int:
        return int(self.ledger.reviews["answer"][self._answers].tolist().count(None))

    def ratings_of(self, raised: Any) -> Ratings:
        """From a truth value for each review. Raising no flag is a rating, so there are always two categories."""
        return self._ratings(self._reviews, raised[self._reviews].astype(np.intp), (VALID, FLAGGED))

    def share_with(self, raised: Any) -> Estimate:
        """Of instances, those with a review for which this is true."""
        worlds, hit = self.ledger.world[self.complete], self.ledger.per_item(raised)[self.complete] > 0
        return proportion_both_ways(np.column_stack([np.bincount(worlds, hit), np.bincount(worlds)]))

    @cached_property
    def _sums(self) -> list[float]:
        sums: list[float] = self.cells.sum(axis=0).tolist()
        return sums

    @cached_property
    def _reviews(self) -> Codes:
        return self.ledger.reviews_of(self.complete)

    @property
    def _answers(self) -> Codes:
        return self._reviews.compress(self.ledger.answered[self._reviews])

    def _ratings(self, reviews: Codes, labels: Codes, categories: tuple[Hashable, ...]) -> Ratings:
        ledger = self.ledger
        items, item = np.unique(ledger.item[reviews], return_inverse=True)
        raters, rater = np.unique(ledger.rater[reviews], return_inverse=True)
        names = tuple(ledger.raters[each] for each in raters)
        return Ratings(item, rater, labels, names, categories, ledger.world[items] if len(items) else None)


def _cells(ledger: ReviewArrays, members: Codes, keys: Codes) -> tuple[Codes, Floats]:
    """The distinct keys in order, and the sums for each."""
    size, flagged, answers = ledger.sizes, ledger.flagged, ledger.per_item(ledger.answered)
    agreeing = (size > 1) * (1 - 2 * flagged * (size - flagged) / (size * (size - 1)).clip(1))
    right = ledger.per_item(np.nan_to_num(ledger.matches)) / answers.clip(1)
    counted = (flagged == size, flagged > 0, 1, agreeing, size > 1, right, answers > 0)
    distinct, cell = np.unique(keys, return_inverse=True)
    summands = (ledger.skipped, *(ledger.complete * each for each in counted))
    return distinct, np.array([np.bincount(cell, each[members]) for each in summands], float).T
