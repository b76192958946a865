"""The catalogue's stages on the admin's first page."""

from collections.abc import Iterator

from django.db.models import Count, Q
from django.utils.formats import date_format
from django.utils.timezone import localtime

from pixelproof.apps.catalog.admin.base import list_url
from pixelproof.apps.catalog.models import Campaign, Dataset, Draw, Instance, Replay, World
from pixelproof.apps.catalog.services.overview import datasets_overview, first_pictures
from pixelproof.apps.catalog.services.worlds import LIBRARY, TEACHING
from pixelproof.apps.console.dashboard import Action, Advice, Card, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.markup import counted

_MOST_CARDS = 8
_BUNDLED = Q(campaign__name__in=[LIBRARY, TEACHING])


@adds_to("campaigns")
def campaigns() -> Iterator[Part]:
    if _has_worlds_in_use():
        yield Figure(Campaign.objects.count(), "campaigns", list_url(Campaign))


@adds_to("worlds")
def worlds() -> Iterator[Part]:
    if not _has_worlds_in_use():
        return
    current = Replay.objects.latest_of_each_version().filter(version__in=World.objects.values("current"))
    counts, total = dict(current.values_list("passed").annotate(Count("pk"))), World.objects.count()
    passed, failed = counts.get(True, 0), counts.get(False, 0)
    yield Figure(total, "worlds", list_url(World))
    yield Figure(passed, "passed their replay", list_url(World, replay_passed="yes"), "good")
    yield Figure(failed, "failed their replay", list_url(World, replay_passed="no"), "bad")
    yield Action("Browse the worlds", list_url(World))
    if failed:
        yield Advice(
            f"{counted(failed, 'world')} failed the latest replay: the two programs disagree, or one breaks.",
            Action("See the failures", list_url(World, replay_passed="no")),
        )
    unreplayed = World.objects.exclude(_BUNDLED).with_latest_replay().filter(replay_passed=None)
    if never := unreplayed.count():
        yield Advice(
            f"{counted(never, 'world')} of yours had no replay here yet. Tick some, and choose the action Replay.",
            Action("Choose worlds", list_url(World, replay_passed="never")),
            Urgency.OPTIONAL,
        )


@adds_to("instances")
def instances() -> Iterator[Part]:
    yield Figure(Dataset.objects.count(), "datasets", list_url(Dataset))
    yield Figure(Instance.current.filter(dataset__deleted=False).count(), "instances")
    newest = list(datasets_overview().exclude(Dataset.BY_PRODUCTS).order_by("-pk")[:_MOST_CARDS])
    pictures = first_pictures(newest, 4)
    for dataset in newest:
        note = f"{counted(dataset.size, 'instance')} · {date_format(localtime(dataset.created_at), 'j M Y')}"
        yield Card(dataset.name, dataset.get_absolute_url(), note, pictures[dataset.pk])


def _has_worlds_in_use() -> bool:
    """The bundled ones are always there, and say nothing of what this person does."""
    own = Campaign.objects.exclude(name__in=[LIBRARY, TEACHING])
    return own.exists() or Draw.objects.exists() or Replay.objects.exists()
