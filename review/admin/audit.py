from django.urls import reverse

from pixelproof.apps.catalog import extensions
from pixelproof.apps.catalog.models import Dataset


@extensions.on_page(Dataset)
def audit_the_labels(dataset: Dataset) -> extensions.Link:
    return extensions.Link("Label audit", reverse("review:dataset-audit", args=[dataset.pk]))
