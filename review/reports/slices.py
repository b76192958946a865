"""The statistics of some of a study's instances: all of them, a group, a profile or a world."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter

import numpy as np

from pixelproof import answers
from pixelproof.stats.agreement import Agreement, agreement, specific_agreement
from pixelproof.stats.intervals import Estimate, proportion_both_ways
from pixelproof.stats.ratings import Ratings
from review.reports.results import Result, Review, outcome

VALID, FLAGGED = False, True


@dataclass(frozen=True)
class Slice:
    """Rates are over fully reviewed instances, and the others are counted beside them."""

    name: str
    results: Sequence[Result]

    @cached_property
    def complete(self) -> list[Result]:
        return [result for result in self.results if result.complete]

    @property
    def instances(self) -> int:
        return len(self.complete)

    @property
    def unfinished(self) -> int:
        return len(self.results) - self.instances

    @cached_property
    def skipped(self) -> int:
        """Instances that someone skipped, whether or not another has reviewed them since."""
        return sum(result.skips > 0 for result in self.results)

    @cached_property
    def outcomes(self) -> tuple[int, int, int]:
        counts = Counter(map(outcome, self.complete))
        return counts[0], counts[1], counts[2]

    @cached_property
    def flagged_share(self) -> Estimate:
        """Of instances, those that anyone flagged."""
        return self.share(lambda result: result.flagged > 0, self.complete)

    @cached_property
    def percent_agreement(self) -> Estimate:
        """On validity: the same figure as in `validity`, without the cost of the other statistics."""
        return self.share(attrgetter("agreeing"), self.complete)

    @cached_property
    def validity_ratings(self) -> Ratings:
        """Raising no flag is a rating, so there are two categories even where nobody raised one."""
        items = [{review.reviewer: not review.valid for review in result.reviews} for result in self.complete]
        return Ratings.of(items, categories=(VALID, FLAGGED), clusters=self._worlds)

    @cached_property
    def validity(self) -> Agreement:
        return agreement(self.validity_ratings)

    @cached_property
    def flag_agreement(self) -> Estimate:
        return specific_agreement(self.validity_ratings, FLAGGED)

    @cached_property
    def answer_agreement(self) -> Agreement:
        """On the blind answers, with "I can't tell" as one of them."""
        items = [
            {
                review.reviewer: _answer_label(review.answer, result.answer_kind)
                for review in result.reviews
                if review.answer_matches is not None
            }
            for result in self.complete
        ]
        return agreement(Ratings.of(items, clusters=self._worlds))

    @cached_property
    def accuracy(self) -> Estimate:
        """Blind answers that match the recorded one. `n` counts instances: answers to one are not independent."""
        return self.share(attrgetter("right"), self.complete)

    @cached_property
    def cannot_tell(self) -> int:
        reviews = (review for result in self.complete for review in result.reviews)
        return sum(review.answer is None and review.answer_matches is not None for review in reviews)

    def ratings_of(self, raised: Callable[[Review], bool]) -> Ratings:
        """As for validity, but of one flag."""
        labels = [raised(review) for result in self.complete for review in result.reviews]
        return replace(self.validity_ratings, label=np.array(labels, dtype=np.intp))

    def by(self, field: str) -> list["Slice"]:
        parts: dict[str, list[Result]] = defaultdict(list)
        for result in self.results:
            parts[getattr(result, field)].append(result)
        return [Slice(name or "(none)", parts[name]) for name in sorted(parts)]

    @staticmethod
    def share(score: Callable[[Result], float | None], results: Iterable[Result]) -> Estimate:
        sums: dict[str, float] = defaultdict(float)
        sizes: dict[str, int] = defaultdict(int)
        for result in results:
            if (value := score(result)) is not None:
                sums[result.world] += value
                sizes[result.world] += 1
        return proportion_both_ways([(sums[world], size) for world, size in sizes.items()])

    @cached_property
    def _worlds(self) -> list[str]:
        return [result.world for result in self.complete]


@lru_cache(maxsize=10_000)
def _answer_label(answer: str | None, kind: str) -> Hashable:
    return answer if answer is None or kind == answers.Kind.CHOICE else answers.key(answer, kind)
