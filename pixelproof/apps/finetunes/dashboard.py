"""The training stage on the admin's first page."""

from collections.abc import Iterator

from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.dashboard import Action, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.apps.finetunes.models import Finetune, Transfer


@adds_to("training")
def training() -> Iterator[Part]:
    adapters = Finetune.objects.exclude(adapter="").count()
    yield Figure(adapters, "adapters", reverse("admin:finetunes_finetune_changelist"))
    yield Figure(Transfer.objects.count(), "transfer studies", reverse("admin:finetunes_transfer_changelist"))
    if Dataset.objects.filter(not_for_training=False).exists():
        yield Action("Run a transfer study", reverse("new-transfer"))
    if (latest := Transfer.objects.select_related("job").first()) and latest.status == "failed":
        look = Action("See why", latest.get_absolute_url())
        yield Advice(f"The transfer study {latest} stopped on an error.", look, Urgency.WAITING)
