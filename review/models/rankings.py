from django.db import models

from pixelproof.apps.catalog.models import Dataset


class Ranking(models.Model):
    """The order of a large dataset's worlds in its latest audit, which takes too long to find in a request."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="ranking")
    made_at = models.DateTimeField()
    marks = models.JSONField()  # Summarises the answers that it used. If that differs now, it is out of date.
    counts = models.JSONField()  # worlds by status
    worlds = models.JSONField()  # a version's id, or an imported task's name
    studies = models.JSONField()  # the ids of those whose answers it drew on

    def __str__(self) -> str:
        return f"Audit of {self.dataset}"
