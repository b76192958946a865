"""The share of each task's questions that are faulty, which the audit's `confirmed` says nothing about."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.markup import counted
from pixelproof.stats.intervals import proportion
from review.suspects.clues import read_reviews, read_rulings


@dataclass(frozen=True)
class FaultShare:
    """Of a task's questions as they were recorded, before any was mended. The interval is a 95% one."""

    value: float | None  # None where none was reviewed at random
    low: float | None
    high: float | None
    random_reviews: int  # instances drawn at random and judged
    faults: int  # among those
    all_judged: bool = False  # so the share is counted, and not estimated

    @property
    def sentence(self) -> str:
        if self.value is None:
            return "The share of faulty questions is unknown: none has been reviewed at random."
        if self.all_judged:
            return f"Every question was judged, and {self.value:.0%} are faulty."
        if self.low == self.high:
            return f"At least {self.value:.0%} of the questions are faulty: so many have been found."
        share = (
            f"{self.value:.0%} of the questions are faulty (95% interval {self.low:.0%} to {self.high:.0%})"
        )
        return f"An estimated {share}: {self.faults} of {counted(self.random_reviews, 'question')} reviewed at random."

    def as_json(self) -> dict[str, Any]:
        figures = {"value": self.value, "low": self.low, "high": self.high}
        rounded = {name: None if value is None else round(value, 6) for name, value in figures.items()}
        return rounded | {"random_reviews": self.random_reviews, "faults": self.faults}


def fault_shares(dataset: Dataset, tasks: Collection[str] | None = None) -> dict[str, FaultShare]:
    """By task. A question is faulty if it is ruled so or, without a ruling, if it is defective or half flag it."""
    recorded = dataset.every_instance.filter(supersedes=None)  # a rewrite is a mend, and no further question
    task_of = dict(recorded.values_list("pk", "task"))
    # The random sample keeps those that an update retired. Without the faults among them it would look too good.
    current = task_of.keys() - recorded.filter(retired_in__gt=0).values_list("pk", flat=True)
    sizes = Counter(map(task_of.__getitem__, current))
    heard = read_reviews(dataset, Q(item__instance__dataset=dataset, item__instance__supersedes=None))
    certain = dict.fromkeys(recorded.exclude(defect="").values_list("pk", flat=True), True)
    certain |= read_rulings(dataset, recorded)
    judged = {pk: each.faulty for pk, each in heard.items() if each.faulty is not None} | certain

    def tally(ids: Iterable[int]) -> Counter[tuple[str, bool]]:
        return Counter((task_of[pk], judged[pk]) for pk in ids if pk in judged and pk in task_of)

    sampled = tally(pk for pk, each in heard.items() if each.at_random)
    inherited = {heir.id: pk for pk, heir in heirs_of(dataset).items() if heir.same_key and pk in judged}
    judged = {heir: judged[pk] for heir, pk in inherited.items()} | judged
    seen, known = tally(current & judged.keys()), tally(current & certain.keys())
    wanted = list(sizes if tasks is None else tasks)
    whole = {task for task in wanted if seen[task, True] + seen[task, False] == sizes[task]}
    shares = {}
    for task in wanted:
        size, faults, reviews = sizes[task], sampled[task, True], sampled[task, True] + sampled[task, False]
        found = proportion(faults, reviews)
        figures = (found.value, found.low, found.high) if reviews else (None, None, None)
        if task in whole:
            exact = seen[task, True] / size
            figures = (exact, exact, exact)
        # No estimate may be below what is known already.
        value, low, high = (None if each is None else max(each, known[task, True] / size) for each in figures)
        shares[task] = FaultShare(value, low, high, reviews, faults, all_judged=task in whole)
    return shares
