from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset, StoredImage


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


class Edit(models.Model):
    """One call to an image-edit model. Only a failed one is ever made again."""

    class Status(models.TextChoices):
        DONE = "done"
        REFUSED = "refused"
        UNUSABLE = "unusable"  # paid for, and not an image
        FAILED = "failed"

    # A hash of the draft's pixels, the prompt and the settings, by which any dataset reuses the result.
    request = models.CharField(max_length=64, unique=True)
    model = models.CharField(max_length=500)
    prompt = models.TextField()
    status = models.CharField(max_length=10, choices=Status)
    image = models.ForeignKey(StoredImage, models.PROTECT, null=True, related_name="+")
    error = models.TextField(blank=True)
    cost = models.FloatField(null=True)  # US dollars
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        verbose_name = "image edit"

    def __str__(self) -> str:
        return f"{self.model} {self.request[:8]}"
