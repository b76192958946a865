from django.db import models

from pixelproof.apps.catalog.models import Instance
from review.models.studies import Study


class Reserve(models.Model):
    """An instance that a targeted study may yet take. Rows are taken in the order of their ids, which is random.

    The random share is set apart before any answer exists, so targeting can neither use it up nor skew it.
    """

    study = models.ForeignKey(Study, models.PROTECT, related_name="reserves", db_index=False)
    instance = models.ForeignKey(Instance, models.PROTECT, related_name="reserves")
    at_random = models.BooleanField(default=False)
    stratum = models.CharField(max_length=200, blank=True)
    group = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "instance"], name="one_reserve_per_instance")]

    def __str__(self) -> str:
        return f"Reserve {self.pk}"
