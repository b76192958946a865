from django.db import models

from pixelproof.apps.catalog.models.datasets import Dataset
from pixelproof.apps.catalog.models.worlds import WorldVersion


class Draw(models.Model):
    """A run of consecutive seeds from one world version into a dataset, and how far it has got.

    It is written before any scene is, so that work which was cut short can be seen and resumed.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="draws")
    version = models.ForeignKey(WorldVersion, models.PROTECT, related_name="draws")
    purpose = models.CharField(max_length=20)
    seed = models.BigIntegerField()  # the user's, which picks a place in the purpose's range
    difficulty = models.PositiveSmallIntegerField(null=True)
    wanted = models.PositiveIntegerField()
    stored = models.PositiveIntegerField(default=0)
    unfit = models.PositiveIntegerField(default=0)  # left out because a program failed or the two differed
    next_seed = models.BigIntegerField()  # a scene's
    problem = models.TextField(blank=True)
    isolation = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.version.world}: {self.stored} of {self.wanted} scenes"
