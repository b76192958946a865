"""The named questions about replays and standings.

"Did it pass replay?" has two meanings. The *latest* replay says how a version did last time. Whether it *ever
failed* says whether its labels can be trusted: a version never changes, so passing on other scenes mends nothing.
Both count replays on fresh scenes only. A re-rendering of stored instances tests the libraries, not the world.
"""

from typing import TYPE_CHECKING, Any, Self

from django.apps import apps
from django.db import models
from django.db.models import Exists, Max, OuterRef, Subquery, Value
from django.db.models.functions import Coalesce, NullIf

if TYPE_CHECKING:
    from pixelproof.apps.catalog.models import Replay, World  # noqa: F401


class ReplayQuerySet(models.QuerySet["Replay"]):
    def fresh(self) -> Self:
        return self.filter(mode=self.model.Mode.FRESH)

    def failed(self) -> Self:
        """Each shows that its version gives wrong labels, whatever later replays found."""
        return self.fresh().filter(passed=False)

    def latest_of_each_version(self) -> Self:
        newest = self.fresh().order_by().values("version").annotate(last=Max("pk"))
        return self.filter(pk__in=newest.values("last"))


class WorldQuerySet(models.QuerySet["World"]):
    """Each method speaks of a world's current version."""

    def never_failed_replay(self) -> Self:
        """Those that were never replayed too."""
        return self.filter(~Exists(_replays().failed()))

    def with_latest_replay(self) -> Any:
        """Adds `replay_passed`, which is None where there is no replay, and `ever_failed_replay`."""
        return self.annotate(
            replay_passed=Subquery(_replays().fresh().order_by("-pk").values("passed")[:1]),
            ever_failed_replay=Exists(_replays().failed()),
        )

    def with_standing(self) -> Any:
        """Adds `standing`: an adjudicator's ruling, or else what the audit found."""
        ruling = NullIf("current__standing__ruling", Value(""))
        return self.annotate(standing=Coalesce(ruling, "current__standing__audit", Value("open")))

    def not_rejected(self) -> Self:
        return self.exclude(current__standing__ruling="rejected")


def _replays() -> ReplayQuerySet:
    # By name, as the module of Replay imports that of World, which imports this one.
    return ReplayQuerySet(apps.get_model("catalog", "Replay")).filter(version=OuterRef("current"))
