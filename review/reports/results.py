"""A study's reviews, streamed by instance, for the CSV files and releases."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from review.models import Assignment, Item, Study
from review.models.assignments import FLAGS

_CHUNK = 2000


class Review(NamedTuple):
    reviewer: str
    answer: str | None  # None is "I can't tell", unless no answer was collected
    answer_matches: bool | None  # None where no answer was collected
    valid: bool
    flag_instructions: bool
    flag_image: bool
    flag_answer: bool
    note: str
    seconds: float | None
    submitted_at: datetime | None = None

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if getattr(self, f"flag_{flag}")]


@dataclass(slots=True)
class Result:
    item_id: int
    key: str
    world: str  # or an imported task
    profile: str
    experiment: str
    group: str
    targeted: bool
    question: str
    answer_kind: str
    recorded_answer: str
    ruling: str
    reviews: list[Review]
    skips: int
    complete: bool

    @property
    def flagged(self) -> int:
        """How many of its reviews raised a flag."""
        return len(self.reviews) - sum([review.valid for review in self.reviews])


_ITEM_COLUMNS = (
    "pk",
    *(f"instance__{name}" for name in ("key", "task", "profile", "experiment")),
    "group",
    "targeted",
    *(f"instance__{name}" for name in ("question", "answer_kind", "answer", "ruling")),
)


def outcome_names(study: Study) -> tuple[str, str, str]:
    """For an instance flagged by nobody, by some of its reviewers, and by all."""
    return ("neither", "one", "both") if study.reviews_per_item == 2 else ("none", "some", "all")


def outcome(result: Result) -> int:
    """An index into `outcome_names`."""
    flagged = result.flagged
    return 0 if not flagged else 2 if flagged == len(result.reviews) else 1


def results(study: Study, *, pseudonyms: bool = False, times: bool = False) -> Iterator[Result]:
    """Streams the instances with their finished reviews. Practice, checks and excluded reviewers are left out."""
    reviewers = study.reviewers.filter(excluded_at=None)
    names = {each.pk: each.pseudonym if pseudonyms else each.name for each in reviewers}
    items = study.items.filter(role=Item.Role.REGULAR).order_by("pk").values_list(*_ITEM_COLUMNS)
    # Reading a time costs as much as the rest of its row.
    columns = Review._fields[1:] if times else Review._fields[1:-1]
    rows = (
        Assignment.objects.filter(
            item__study=study, state__in=[Assignment.State.DONE, Assignment.State.SKIPPED]
        )
        .order_by("item_id", "reviewer_id")
        .values_list("item_id", "state", "reviewer_id", *columns)
    )
    groups = groupby(rows.iterator(_CHUNK), itemgetter(0))
    at, group = next(groups, (None, iter(())))
    for item in items.iterator(_CHUNK):
        while at is not None and at < item[0]:
            at, group = next(groups, (None, iter(())))
        own = [row for row in group if row[2] in names] if at == item[0] else []
        reviews = [Review(names[row[2]], *row[3:]) for row in own if row[1] == "done"]
        complete = len(reviews) >= study.reviews_per_item
        yield Result(*item, reviews, len(own) - len(reviews), complete)  # type: ignore[call-arg]
