"""The releases' stage on the admin's first page."""

from collections.abc import Iterator

from django.urls import reverse

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.dashboard import Action, Advice, Figure, Part
from pixelproof.apps.console.hooks import adds_to
from pixelproof.apps.releases.models import Release
from review.adjudication.queue import waiting_by_study
from review.models import Study


@adds_to("releases")
def releases() -> Iterator[Part]:
    yield Figure(Release.objects.count(), "releases", reverse("admin:releases_release_changelist"))
    if Dataset.objects.exists():
        yield Action("Choose a dataset to release", reverse("admin:catalog_dataset_changelist"))
    closed = Study.objects.filter(status=Study.Status.CLOSED, dataset__releases=None)
    if study := closed.exclude(slug__in=waiting_by_study(closed)).select_related("dataset").first():
        yield Advice(
            f"The study {study} is closed and no case waits, so {study.dataset} is ready to freeze.",
            Action("Make a release", reverse("release", args=[study.dataset_id])),
        )
