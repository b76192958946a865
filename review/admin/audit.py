from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console import hooks


@hooks.on_page(Dataset)
def audit_the_labels(dataset: Dataset) -> hooks.Link:
    return hooks.Link("Label audit", reverse("review:dataset-audit", args=[dataset.pk]))


@hooks.on_page(Dataset)
def list_the_suspects(dataset: Dataset) -> hooks.Link:
    return hooks.Link("Suspects", reverse("review:dataset-suspects", args=[dataset.pk]))
