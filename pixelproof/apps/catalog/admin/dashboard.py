"""The catalogue's stages on the admin's first page."""

from collections.abc import Iterator

from django.db.models import Count
from django.urls import reverse

from pixelproof.apps.catalog.admin.base import list_url
from pixelproof.apps.catalog.models import Campaign, Dataset, Instance, Replay, World
from pixelproof.apps.console.dashboard import Action, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.markup import counted


@adds_to("campaigns")
def campaigns() -> Iterator[Part]:
    yield Figure(Campaign.objects.count(), "campaigns", list_url(Campaign))


@adds_to("worlds")
def worlds() -> Iterator[Part]:
    current = Replay.objects.latest_of_each_version().filter(version__in=World.objects.values("current"))
    counts, total = dict(current.values_list("passed").annotate(Count("pk"))), World.objects.count()
    passed, failed = counts.get(True, 0), counts.get(False, 0)
    never = total - passed - failed
    yield Figure(total, "worlds", list_url(World))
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
            f"{counted(never, 'world')} had no replay here yet. Tick some, and choose the action Replay.",
            Action("Choose worlds", list_url(World, replay_passed="never")),
            Urgency.OPTIONAL,
        )


@adds_to("instances")
def instances() -> Iterator[Part]:
    size, generate = Instance.objects.count(), Action("Generate a dataset", reverse("generate"))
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
