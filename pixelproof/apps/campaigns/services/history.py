"""A campaign's episodes, as the stop rules and spatial steering read them."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from pixelproof.agents.outcome import PROVIDER_FAILURES
from pixelproof.agents.rules import Past
from pixelproof.agents.spatial import Attempt, Pair
from pixelproof.apps.campaigns.models import Episode, Loop

JUDGED = (Episode.Result.ACCEPTED, *Episode.REJECTIONS)  # the agent got to work, and was not cut short
_FRUITLESS: dict[str, str] = {
    Episode.Result.EMPTY: "empty",
    Episode.Result.INVALID: "empty",
    **{failure: failure for failure in PROVIDER_FAILURES},
}


def episodes_of(loop: Loop | None) -> QuerySet[Episode]:
    """Oldest first, each with the `extent` and `shape` of its world."""
    episodes = loop.episodes.all() if loop else Episode.objects.none()
    return episodes.order_by("number").annotate(
        extent=F("version__pattern__extent"), shape=F("version__pattern__shape")
    )


def measured(episode: Episode) -> Pair | None:
    extent, shape = vars(episode)["extent"], vars(episode)["shape"]
    return Pair(extent, shape) if extent else None


def pasts(episodes: Iterable[Episode]) -> list[Past]:
    return [
        Past(
            seconds=episode.agent_seconds,
            fruitless=_FRUITLESS.get(episode.result, ""),
            counted=episode.result not in ("", Episode.Result.INTERRUPTED),
            evaluation_complete=episode.evaluation_complete,
        )
        for episode in episodes
    ]


def attempts(episodes: Iterable[Episode]) -> list[Attempt]:
    return [
        Attempt(episode.requested, measured(episode))
        for episode in episodes
        if episode.requested and episode.result in JUDGED
    ]
