from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset


class Release(models.Model):
    """A version of a dataset. Neither this row nor its stored zip ever changes."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="releases")
    version = models.CharField(max_length=50)
    sha256 = models.CharField("SHA-256 of SHA256SUMS", max_length=64)
    instances = models.PositiveIntegerField()
    excluded = models.PositiveIntegerField()
    corrected = models.PositiveIntegerField()
    created_at = models.DateTimeField("frozen at", default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "version"], name="one_release_per_version")]

    def __str__(self) -> str:
        return f"{self.dataset} {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("admin:releases_release_change", args=[self.pk])

    @property
    def download_url(self) -> str:
        return reverse("release-download", args=[self.pk])

    @property
    def file_name(self) -> str:
        return f"releases/{self.sha256}.zip"
