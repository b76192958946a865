from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console import hooks


@hooks.on_page(Dataset)
def audit_the_labels(dataset: Dataset) -> hooks.Link:
    return hooks.Link("Label audit", reverse("review:dataset-audit", args=[dataset.pk]))
