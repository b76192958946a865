"""What the two kinds of hunt have in common: a round's plan, and the budget that it must keep to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pixelproof.stats.audit.policy import Budget
from review.models import Study
from review.services.sampling import spoilt_reserves


class Listed(NamedTuple):
    """The parts of a `Shortlist` that a hunt makes."""

    contents: dict[str, Any]
    size: int
    whole: bool


@dataclass(frozen=True)
class Plan:
    instances: Sequence[int] = ()  # to take from the study's reserves
    second_reviews: Sequence[int] = ()  # items that get one more slot
    running_low: Sequence[int] = ()  # world versions that need fresh instances
    waiting: bool = False  # an answer or a draw that is under way may lead to more

    @property
    def adds(self) -> bool:
        return bool(self.instances or self.second_reviews or self.running_low)


def most_items(study: Study) -> int:
    return (study.budget or 0) // study.reviews_per_item


def random_order(study: Study) -> list[int]:
    """The instances that are set apart for the random share, in the order of their use."""
    return list(study.reserves.filter(at_random=True).order_by("pk").values_list("instance", flat=True))


def unavailable(study: Study) -> set[int]:
    """The instances that it holds already, and the reserves that a ruling or an update has dropped since it began."""
    return {*study.items.values_list("instance", flat=True), *spoilt_reserves(study)}


def budget_of(study: Study, *, random_left: int) -> Budget:
    sampled = sum(stratum["sampled"] for stratum in study.strata.values())
    return Budget(most_items(study), study.random_share, study.item_count, sampled, random_left)
