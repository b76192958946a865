"""The statistics of some of a study's instances: all of them, a group, a profile or a world."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from pixelproof.apps.console.columns import coded
from pixelproof.stats.agreement import Agreement, agreement, specific_agreement
from pixelproof.stats.intervals import Estimate, proportion_both_ways
from pixelproof.stats.ratings import Codes, Ratings
from review.reports.ledger import Ledger

VALID, FLAGGED = False, True


class _Cell(NamedTuple):
    """Sums over one world's instances within a slice. From `complete` on, over the fully reviewed ones."""

    skipped: float
    complete: float
    flagged: float  # by anyone
    flagged_by_all: float
    agreeing: float  # each instance adds the share of its pairs of reviews that agree on validity
    paired: float
    right: float  # and the share of its blind answers that match the recorded one
    answered: float


@dataclass(eq=False)
class Slice:
    """Rates are over fully reviewed instances, and the others are counted beside them."""

    name: str
    ledger: Ledger
    members: Codes  # places in the ledger
    cells: Sequence[_Cell]

    @classmethod
    def of(cls, name: str, ledger: Ledger, members: Codes) -> Self:
        return cls(name, ledger, members, _cells(ledger, members, ledger.world[members])[1])

    def by(self, field: str) -> list["Slice"]:
        ledger = self.ledger
        names, part = coded(ledger.items[field][self.members].tolist())
        keys, cells = _cells(ledger, self.members, part * len(ledger.worlds) + ledger.world[self.members])
        members = self.members[part.argsort(kind="stable")]
        ends, cell_ends = (
            [0, *np.bincount(each).cumsum().tolist()] for each in (part, keys // len(ledger.worlds))
        )
        return [
            Slice(
                name or "(none)",
                ledger,
                members[ends[at] : ends[at + 1]],
                cells[cell_ends[at] : cell_ends[at + 1]],
            )
            for at, name in enumerate(names)
        ]

    @cached_property
    def complete(self) -> Codes:
        return self.members[self.ledger.complete[self.members]]

    @property
    def instances(self) -> int:
        return int(self._sums.complete)

    @property
    def unfinished(self) -> int:
        return len(self.members) - self.instances

    @property
    def skipped(self) -> int:
        """Instances that someone skipped, whether or not another has reviewed them since."""
        return int(self._sums.skipped)

    @property
    def outcomes(self) -> tuple[int, int, int]:
        """Instances flagged by nobody, by some of their reviewers, and by all."""
        sums = self._sums
        return (
            int(sums.complete - sums.flagged),
            int(sums.flagged - sums.flagged_by_all),
            int(sums.flagged_by_all),
        )

    @cached_property
    def flagged_share(self) -> Estimate:
        """Of instances, those that anyone flagged."""
        return proportion_both_ways([(cell.flagged, int(cell.complete)) for cell in self.cells])

    @cached_property
    def percent_agreement(self) -> Estimate:
        """On validity: the same figure as in `validity`, without the cost of the other statistics."""
        return proportion_both_ways([(cell.agreeing, int(cell.paired)) for cell in self.cells])

    @cached_property
    def accuracy(self) -> Estimate:
        """Blind answers that match the recorded one. `n` counts instances: answers to one are not independent."""
        return proportion_both_ways([(cell.right, int(cell.answered)) for cell in self.cells])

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
        sums, sizes = np.bincount(worlds, hit).tolist(), np.bincount(worlds).tolist()
        return proportion_both_ways(list(zip(sums, sizes, strict=True)))

    @cached_property
    def _sums(self) -> _Cell:
        return (
            self.cells[0]
            if len(self.cells) == 1
            else _Cell(*map(sum, zip([0] * len(_Cell._fields), *self.cells, strict=True)))
        )

    @cached_property
    def _reviews(self) -> Codes:
        return self.ledger.reviews_of(self.complete)

    @property
    def _answers(self) -> Codes:
        return self._reviews[self.ledger.answered[self._reviews]]

    def _ratings(self, reviews: Codes, labels: Codes, categories: tuple[Hashable, ...]) -> Ratings:
        ledger = self.ledger
        items, item = np.unique(ledger.item[reviews], return_inverse=True)
        raters, rater = np.unique(ledger.rater[reviews], return_inverse=True)
        names = tuple(ledger.raters[each] for each in raters)
        return Ratings(item, rater, labels, names, categories, ledger.world[items] if len(items) else None)


def _cells(ledger: Ledger, members: Codes, keys: Codes) -> tuple[Codes, list[_Cell]]:
    """The distinct keys in order, and the sums for each."""
    size, flagged, answers = ledger.sizes, ledger.flagged, ledger.per_item(ledger.answered)
    agreeing = (size > 1) * (1 - 2 * flagged * (size - flagged) / (size * (size - 1)).clip(1))
    right = ledger.per_item(np.nan_to_num(ledger.matches)) / answers.clip(1)
    counted = (1, flagged > 0, flagged == size, agreeing, size > 1, right, answers > 0)
    distinct, cell = np.unique(keys, return_inverse=True)
    summands = (ledger.skipped, *(ledger.complete * each for each in counted))
    return distinct, list(map(_Cell, *(np.bincount(cell, each[members]).tolist() for each in summands)))
