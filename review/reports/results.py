"""A study's reviews, streamed by instance, and what rulings have made of their labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import BooleanField, DateTimeField, ExpressionWrapper, Q, Value

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.labels import Label, Labels
from pixelproof.apps.catalog.services.standings import subject
from review.adjudication.queue import ruled_worlds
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
    same_answer: bool = False
    category: str = ""
    proof_shown: bool = False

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
    world_ruling: str = ""
    final: Label | None = None  # None where it is as recorded

    @property
    def final_answer(self) -> str | None:
        if not self.final:
            return self.recorded_answer
        return None if self.final.left_out else self.final.answer

    def finally_matches(self, review: Review) -> bool | None:
        if review.answer_matches is None or not self.final:
            return review.answer_matches
        return None if self.final.left_out else self.final.accepts(review.answer)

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
    *("instance", "instance__version", "instance__dataset"),
)


def finals(study: Study) -> dict[int, Label]:
    """By instance id, where a review's stored match may not be the last word. On any other instance it is."""
    held = Instance.objects.filter(items__study=study)
    # A targeted study also holds fresh instances, which lie in a dataset of their own.
    datasets = Dataset.objects.filter(pk__in=held.values("dataset")) if study.budget else [study.dataset]
    found: dict[int, Label] = {}
    for dataset in datasets:
        labels = Labels(dataset)
        # The metric may have changed since the reviews.
        touched = labels.affected() if dataset.metric == Dataset.Metric.ACCURACY else dataset.instances
        changed = study.items.exclude(shown_answer="", shown_added=None).values("instance")
        for some in (touched.filter(items__study=study), dataset.instances.filter(pk__in=changed)):
            found |= {row.id: label for row, label in labels.each(some)}
    return found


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
    when = "submitted_at" if times else Value(None, DateTimeField())
    columns: list[Any] = [*Review._fields[1:9], when, "same_answer", "category"]
    columns.append(ExpressionWrapper(Q(proof_shown_at__isnull=False), BooleanField()))
    changed, ruled = finals(study), {about: each.ruling for about, each in ruled_worlds(study).items()}
    rows = (
        Assignment.objects.filter(
            item__study=study, state__in=[Assignment.State.DONE, Assignment.State.SKIPPED]
        )
        .order_by("item_id", "reviewer_id")
        .values_list("item_id", "state", "reviewer_id", *columns)
    )
    groups = groupby(rows.iterator(_CHUNK), itemgetter(0))
    at, group = next(groups, (None, iter(())))
    for *item, instance, version, dataset in items.iterator(_CHUNK):
        while at is not None and at < item[0]:
            at, group = next(groups, (None, iter(())))
        own = [row for row in group if row[2] in names] if at == item[0] else []
        reviews = [Review(names[row[2]], *row[3:]) for row in own if row[1] == "done"]
        complete = len(reviews) >= study.reviews_per_item
        of_world = (
            ruled.get(subject(version_id=version, dataset_id=dataset, task=item[2]), "") if ruled else ""
        )
        yield Result(*item, reviews, len(own) - len(reviews), complete, of_world, changed.get(instance))  # type: ignore[call-arg]
