from django.db import models
from django.utils import timezone

from pixelproof.apps.catalog.models import StoredImage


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
        app_label = "releases"  # stored data knows it by this label, so its migrations are in that app
        ordering = ["-id"]
        verbose_name = "image edit"

    def __str__(self) -> str:
        return f"{self.model} {self.request[:8]}"
