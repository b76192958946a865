"""The share of each task's questions that are faulty, which the audit's `confirmed` says nothing about."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Response
from pixelproof.markup import counted
from pixelproof.stats.intervals import proportion
from review.audit.clues import is_faulty, read_reviews
from review.audit.suspects import Suspects
from review.models import Item


@dataclass(frozen=True)
class FaultShare:
    """Of a task's questions as they were recorded, before any was mended. The interval is a 95% one."""

    value: float | None  # None where there is no evidence at all
    low: float | None
    high: float | None
    random_reviews: (
        int  # instances drawn at random and judged. With none, the figures are the ranking's guess.
    )
    faults: int  # among those

    @property
    def sentence(self) -> str:
        if self.value is None:
            return "The share of faulty questions is unknown: none has been reviewed at random."
        if self.random_reviews and self.low == self.high:
            return f"Every question was reviewed, and {self.value:.0%} are faulty."
        share = (
            f"{self.value:.0%} of the questions are faulty (95% interval {self.low:.0%} to {self.high:.0%})"
        )
        if not self.random_reviews:
            return f"Perhaps {share}. This guess comes from models and targeted reviews, and rests on no random review."
        return f"An estimated {share}: {self.faults} of {counted(self.random_reviews, 'question')} reviewed at random."

    def as_json(self) -> dict[str, Any]:
        figures = {"value": self.value, "low": self.low, "high": self.high}
        rounded = {name: None if value is None else round(value, 6) for name, value in figures.items()}
        return rounded | {"random_reviews": self.random_reviews, "faults": self.faults}


def fault_shares(dataset: Dataset, tasks: Collection[str] | None = None) -> dict[str, FaultShare]:
    """By task. A question is faulty if it is ruled so or, without a ruling, if half of its verdicts flag it."""
    sizes = dict(dataset.instances.values_list("task").annotate(Count("pk")))
    if tasks is not None:
        sizes = {task: sizes[task] for task in tasks}
    heard = read_reviews(Q(item__instance__dataset=dataset))
    task_of = dict(Item.objects.filter(instance__dataset=dataset).values_list("instance", "instance__task"))
    sampled = Counter((task_of[pk], each.faulty) for pk, each in heard.items() if each.at_random)
    ruled = dataset.instances.exclude(ruling="").values_list("task", "ruling", "added_answers")
    known = Counter(task for task, *ruling in ruled if is_faulty(*ruling))
    unsampled = {task for task in sizes if not sampled[task, True] + sampled[task, False]}
    guesses = _guesses(dataset, unsampled) if unsampled else {}
    shares = {}
    for task, size in sizes.items():
        faults, judged = sampled[task, True], sampled[task, True] + sampled[task, False]
        found = proportion(faults, judged)
        figures = (found.value, found.low, found.high) if judged else guesses.get(task, (None, None, None))
        if judged == size:
            figures = (found.value, found.value, found.value)
        # No estimate may be below what adjudicators have already found.
        value, low, high = (None if each is None else max(each, known[task] / size) for each in figures)
        shares[task] = FaultShare(value, low, high, judged, faults)
    return shares


def _guesses(dataset: Dataset, tasks: set[str]) -> dict[str, tuple[float, float, float]]:
    """For those of the tasks in which a model or a person has answered anything."""
    own = {"instance__dataset": dataset}
    if not (Response.objects.filter(**own).exists() or Item.objects.filter(**own).exists()):
        return {}
    suspects = Suspects(dataset)
    found = suspects.found
    answered = {
        *found.clues.task[found.votes.instance].tolist(),
        *found.clues.task[list(suspects.heard)].tolist(),
    }
    return {
        found.tasks[number]: tuple(suspects.task_rates[number].tolist())
        for number in answered
        if found.tasks[number] in tasks
    }
