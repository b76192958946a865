"""How many reviews a wanted precision needs."""

from dataclasses import dataclass

from pixelproof.errors import InputError
from review.write_up.validity import Validity

DEFAULT_POINTS = 2.0


@dataclass(frozen=True)
class Need:
    points: float  # half the interval's width, in percentage points
    instances: int | None  # None where no number would do
    reviews: int | None
    unclustered_instances: int | None
    advice: str


def checked_points(given: str | float) -> float:
    try:
        points = float(given)
    except ValueError:
        points = 0
    if not 0.01 <= points <= 50:
        raise InputError(f"The precision is a number of percentage points from 0.01 to 50, not {given!r}.")
    return points


def need(validity: Validity, points: float) -> Need | None:
    """For the share after adjudication, if more of the same worlds were reviewed in the same proportions."""
    if not (share := validity.shares.get("after")) or not validity.study.is_random_sample:
        return None
    now, each = share.clustered, validity.study.reviews_per_item
    instances, unclustered = (part.size_for(points / 100) for part in (now, share.unclustered))
    available = sum(stratum.population for stratum in validity.strata if stratum.reviewed)
    wanted = f"±{points:g} points"
    if instances is None:
        advice = (
            f"No number of reviews of these {share.clusters} {validity.nouns} reaches {wanted}. They differ so "
            f"much that the interval stays at about ±{100 * now.best_half_width:.1f}: add {validity.nouns}, or "
            "mend the wrong ones."
        )
    elif instances == now.n:
        advice = f"The study has reached {wanted}: it stands at ±{100 * now.half_width(now.n):.2f}."
    else:
        advice = (
            f"{wanted} needs about {instances * each:,} reviews of {instances:,} instances: "
            f"{(instances - now.n) * each:,} reviews more."
        )
        if instances > available:
            advice += f" The dataset has only {available:,} to draw from, so it would have to grow."
    return Need(points, instances, None if instances is None else instances * each, unclustered, advice)
