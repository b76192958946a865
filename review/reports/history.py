"""What happened in a study, from its log and its reviews. A setting's value today says nothing of the past."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import Count, Min

from review.models import Assignment, Item, LogEntry, Study
from review.reports.review_arrays import ReviewArrays
from review.services import log


class Period(NamedTuple):
    """A stretch in which one setting had one value, and in which some reviews were begun."""

    value: Any
    reviews: int


class History:
    def __init__(self, study: Study, arrays: ReviewArrays) -> None:
        self.study, self._arrays = study, arrays
        self._was_here = ~arrays.reviews["imported"].astype(bool)
        self.made_here = int(self._was_here.sum())  # reviews that were not imported
        self.proofs_shown = int(arrays.reviews["proof_shown"].sum())
        done = Assignment.objects.counted().filter(item__study=study, state=Assignment.State.DONE)
        self._reviews = done.filter(imported=False)

    def periods(self, setting: str) -> list[Period]:
        """In order. Older studies did not log their first settings, so the time before a change may be missing."""
        entries = [each for each in self._settings if setting in each.data]
        changes = [(None if each.action == log.OPENED else each.at, each.data[setting]) for each in entries]
        changes = changes or [(None, getattr(self.study, setting))]
        ends = [at for at, _ in changes[1:]]
        found = []
        for (start, value), end in zip(changes, [*ends, None], strict=True):
            within = self._reviews.filter(answered_at__lt=end) if end else self._reviews
            if start:
                within = within.filter(answered_at__gte=start)
            if count := within.count() if start or end else self.made_here:
                found.append(Period(value, count))
        return found

    def turned_off(self, setting: str) -> bool:
        """By the organiser's choice, and not because the study is older than the setting."""
        return any(each.data.get(setting) is False for each in self._settings)

    @cached_property
    def batch_sizes(self) -> Counter[int]:
        """How many answers a reviewer had locked, each time that recorded answers were revealed to them."""
        if self.study.reveal_batch == 1:
            return Counter({1: 1})
        events: dict[int, list[tuple[Any, str]]] = defaultdict(list)
        shown = Assignment.objects.filter(
            reviewer__study=self.study, reviewer__excluded_at=None, revealed_at__isnull=False
        ).exclude(item__role="practice")
        for reviewer, answered, revealed in shown.values_list("reviewer", "answered_at", "revealed_at"):
            events[reviewer] += [(answered, "answer"), (revealed, "reveal")]
        sizes: Counter[int] = Counter()
        for own in events.values():
            held = 0
            for _, event in sorted(own):
                if event == "answer":
                    held += 1
                elif held:
                    sizes[held], held = sizes[held] + 1, 0
        return sizes

    @cached_property
    def added_late(self) -> int:
        """Named reviewers who were added after the first answer, and gave a review here."""
        added = self.study.log.filter(action=log.ADDED).exists()
        if not (began := added and self._reviews.aggregate(at=Min("answered_at"))["at"]):
            return 0
        late = self.study.reviewers.filter(created_at__gt=began, joined_at=None).values_list("pk", flat=True)
        return len(set(late) & self.reviewed_here)

    @cached_property
    def reviewed_here(self) -> set[int]:
        """The ids of the reviewers who gave a review that was not imported."""
        return set(self._arrays.reviews["reviewer"][self._was_here].tolist())

    @cached_property
    def practised(self) -> dict[int, int]:
        """How many practice items each of those reviewers finished, if any."""
        done = Assignment.objects.filter(
            item__study=self.study, item__role=Item.Role.PRACTICE, state=Assignment.State.DONE
        )
        counts = done.values_list("reviewer").annotate(Count("pk"))
        return {reviewer: count for reviewer, count in counts if reviewer in self.reviewed_here}

    @cached_property
    def looks(self) -> int:
        """At the results, before the close."""
        return self.study.log.filter(action=log.LOOK).count()

    @cached_property
    def reopenings(self) -> int:
        """After a close. The end of a pause is none."""
        changes = self.study.log.filter(action__in=[log.CLOSED, "paused", log.REOPENED]).order_by("pk")
        return sum(before == log.CLOSED for before, _ in pairwise(changes.values_list("action", flat=True)))

    @cached_property
    def _settings(self) -> list[LogEntry]:
        return list(self.study.log.filter(action__in=[log.OPENED, log.CHANGED]).order_by("pk"))
