"""A study's account of itself: the one record from which its report, CSV files and write-up are written."""

import statistics
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pixelproof.markup import task_noun
from pixelproof.stats.intervals import Estimate, proportion
from review.models import Assignment, Item, Reviewer, Study
from review.reports.history import History
from review.reports.hunt import HuntResults, hunt_results
from review.reports.review_arrays import ReviewArrays
from review.reports.rulings import StudyRulings

State = Assignment.State


@dataclass(frozen=True)
class ReviewerQuality:
    """Over all of a reviewer's finished reviews, those of half-reviewed instances too."""

    reviewer: str
    status: str
    reviews: int
    skipped: int
    unfinished: int  # answered, with no verdict yet
    median_seconds: float | None
    accuracy: Estimate
    flag_rate: Estimate
    checks: int
    checks_passed: int


class Account:
    """Each part is read when it is first asked for, so a file that streams its rows loads no arrays.

    Nothing that another study does changes the account of a closed one. `StudyRulings` says what does.
    """

    def __init__(self, study: Study, *, pseudonyms: bool) -> None:
        self.study, self.pseudonyms = study, pseudonyms
        self.people: list[Reviewer] = list(study.reviewers.all())
        self.names = {each.pk: each.pseudonym if pseudonyms else each.name for each in self.people}
        # Practice items and attention checks enter no figure, and neither does an excluded reviewer's work.
        self.included = [each for each in self.people if not each.excluded_at]
        self.items = study.items.filter(role=Item.Role.REGULAR)
        self.work = Assignment.objects.filter(item__study=study, item__role=Item.Role.REGULAR)
        self.rulings = StudyRulings(study)

    @property
    def outcome_names(self) -> tuple[str, str, str]:
        """For an instance flagged by nobody, by some of its reviewers, and by all."""
        return ("neither", "one", "both") if self.study.reviews_per_item == 2 else ("none", "some", "all")

    @cached_property
    def arrays(self) -> ReviewArrays:
        included = {each.pk: self.names[each.pk] for each in self.included}
        return ReviewArrays(self.items, self.work, reviewers=included, rulings=self.rulings)

    @cached_property
    def history(self) -> History:
        return History(self.study, self.arrays)

    @cached_property
    def hunt(self) -> HuntResults | None:
        """None unless the study is a hunt for single wrong labels."""
        if not self.study.budget or self.study.hunt != Study.Hunt.INSTANCES:
            return None
        return hunt_results(self.arrays, self.rulings)

    @cached_property
    def noun(self) -> str:
        return task_noun(
            generated={each is not None for each in self.arrays.items["version"].tolist()} == {True}
        )

    @property
    def nouns(self) -> str:
        return f"{self.noun}s"

    @cached_property
    def checks(self) -> dict[int, tuple[int, int]]:
        """By reviewer: how many attention checks they met, and how many they passed."""
        finished: Any = Assignment.objects.filter(item__study=self.study).checks()
        tally = Counter(finished.values_list("reviewer", "passed") if self.study.attention_checks else ())
        met = Counter(reviewer for reviewer, _ in tally.elements())
        return {each.pk: (met[each.pk], tally[each.pk, True]) for each in self.people}

    @cached_property
    def reviewers(self) -> list[ReviewerQuality]:
        """Those who were excluded too, whose figures may show why."""
        work = self.arrays.work
        who = work["reviewer"].astype(int)
        order = who.argsort(kind="stable")
        found = []
        for person in self.people:
            own = order[slice(*who.searchsorted([person.pk, person.pk + 1], sorter=order))]
            states = work["state"][own]
            done = own[states == State.DONE.value]
            matches = [each for each in work["answer_matches"][done] if each is not None]
            times = [each / 1000 for each in work["milliseconds"][done] if each is not None]
            found.append(
                ReviewerQuality(
                    self.names[person.pk],
                    person.status,
                    len(done),
                    int(np.count_nonzero(states == State.SKIPPED.value)),
                    int(np.count_nonzero(states == State.ANSWERED.value)),
                    statistics.median(times) if times else None,
                    proportion(sum(matches), len(matches)),
                    proportion(int(np.count_nonzero(work["valid"][done] == 0)), len(done)),
                    *self.checks[person.pk],
                )
            )
        return found
