from django.db import models

from pixelproof.apps.catalog.models.datasets import Dataset


class KeptTable(models.Model):
    """A table of questions in an imported dataset's source. Its files lie in the store, so that rulings can go back."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="kept_tables")
    name = models.TextField()
    reading = models.TextField()  # a `KeptReading`, as JSON
    # For its own files and those that are joined to it: each one's name in the source, and its hash in the store.
    files = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
