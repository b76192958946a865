from django.db import models

from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.runs import Run
from pixelproof.apps.catalog.models.worlds import WorldVersion


class Pattern(Run):
    """Where in the image a world version's answer lies. Its scenes are fixed, so one measurement is kept."""

    version = models.OneToOneField(WorldVersion, models.PROTECT, related_name="pattern")
    extent = models.CharField(max_length=20, blank=True)  # blank, with shape, where no cell is active
    shape = models.CharField(max_length=20, blank=True)
    complete = models.BooleanField()
    stable = models.BooleanField()
    footprint = models.JSONField(null=True)  # span, elongation, fill, components

    def __str__(self) -> str:
        return f"{self.extent}, {self.shape}" if self.extent else "no active cell"


class Mask(models.Model):
    """The cells of one image that a world version's inverse program depends on."""

    version = models.ForeignKey(WorldVersion, models.PROTECT, related_name="masks")
    image = models.ForeignKey(StoredImage, models.PROTECT, related_name="+")
    pattern = models.ForeignKey(
        Pattern, models.CASCADE, null=True, related_name="masks"
    )  # null: an instance's
    seed = models.BigIntegerField(null=True)
    cells = models.JSONField()  # 8 rows of 8 from the top left; true is active
    extent = models.CharField(max_length=20, blank=True)
    shape = models.CharField(max_length=20, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.extent}, {self.shape}" if self.extent else "no active cell"

    @property
    def active(self) -> list[tuple[int, int]]:
        """The row and column of each active cell."""
        return [(row, column) for row, line in enumerate(self.cells) for column, on in enumerate(line) if on]
