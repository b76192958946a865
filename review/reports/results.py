"""A study's reviews, gathered by instance. Every report and file is made from these."""

from collections.abc import Iterator
from dataclasses import dataclass, field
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
    # Worked out once, since a report sums them over many slices.
    flagged: int = field(init=False)  # reviews that raised a flag
    agreeing: float | None = field(init=False)  # the share of pairs of reviews that agree on validity
    right: float | None = field(init=False)  # the share of blind answers that match the recorded one

    def __post_init__(self) -> None:
        size = len(self.reviews)
        self.flagged = flagged = size - sum([review.valid for review in self.reviews])
        self.agreeing = 1 - 2 * flagged * (size - flagged) / (size * (size - 1)) if size > 1 else None
        given = [review.answer_matches for review in self.reviews if review.answer_matches is not None]
        self.right = sum(given) / len(given) if given else None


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
