"""The catalogue's stages on the admin's first page."""

from collections.abc import Iterator

from django.db.models import Count
from django.urls import reverse

from pixelproof.apps.catalog.admin.base import list_url
from pixelproof.apps.catalog.models import Campaign, Dataset, Instance, World
from pixelproof.apps.catalog.services.overview import worlds_overview
from pixelproof.apps.catalog.services.worlds import TEACHING
from pixelproof.apps.console.road import Action, Advice, Figure, Part, Urgency, adds_to, counted


@adds_to("campaigns")
def campaigns() -> Iterator[Part]:
    yield Figure(Campaign.objects.count(), "campaigns", list_url(Campaign))


@adds_to("worlds")
def worlds() -> Iterator[Part]:
    replays = dict(worlds_overview().order_by().values_list("replay_passed").annotate(Count("pk")))
    passed, failed, never = (replays.get(outcome, 0) for outcome in (True, False, None))
    yield Figure(passed + failed + never, "worlds", list_url(World))
    yield Figure(passed, "passed their replay", list_url(World, replay_passed="yes"), "good")
    yield Figure(failed, "failed their replay", list_url(World, replay_passed="no"), "bad")
    yield Action("Browse the worlds", list_url(World))
    if failed:
        yield Advice(
            f"{counted(failed, 'world')} failed the latest replay: the two programs disagree, or one breaks.",
            Action("See the failures", list_url(World, replay_passed="no")),
        )
    if never:
        yield Advice(
            f"No replay has tested {counted(never, 'world')} on fresh scenes. Choose them, then the action Replay.",
            Action("Choose worlds", list_url(World, replay_passed="never")),
            Urgency.OPTIONAL,
        )


@adds_to("instances")
def instances() -> Iterator[Part]:
    size, generate = Instance.objects.count(), Action("Generate a dataset", _generating_url())
    importing = Action("Import a benchmark", reverse("import-upload"))
    yield Figure(Dataset.objects.count(), "datasets", list_url(Dataset))
    yield Figure(size, "instances", list_url(Instance))
    yield from (generate, importing)
    if not size:
        if World.objects.exists():
            yield Advice(
                "Start here: look over the worlds that you have, and draw questions from them.", generate
            )
        yield Advice("Have a benchmark already? Bring its questions and images, and check those.", importing)


def _generating_url() -> str:
    """The page of the newest campaign with worlds has the button, and shows what would be drawn from."""
    honest = World.objects.exclude(campaign__name=TEACHING)
    campaign = honest.order_by("-campaign_id").values_list("campaign", flat=True).first()
    return reverse("admin:catalog_campaign_change", args=[campaign]) if campaign else list_url(World)
