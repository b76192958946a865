from django.db import models

from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.worlds import WorldVersion


class Fingerprint(models.Model):
    """One question or image of a world version. Another world that has it too is a duplicate."""

    class Kind(models.TextChoices):
        QUESTION = "question"
        IMAGE = "image"

    version = models.ForeignKey(WorldVersion, models.CASCADE, related_name="fingerprints")
    kind = models.CharField(max_length=10, choices=Kind)
    code = models.BigIntegerField(db_index=True)  # 64 bits of a hash: each version has some 70 rows

    def __str__(self) -> str:
        return f"{self.kind} {self.code}"


class Example(models.Model):
    """A scene in a world version's gallery."""

    version = models.ForeignKey(WorldVersion, models.CASCADE, related_name="examples")
    position = models.PositiveSmallIntegerField()
    seed = models.BigIntegerField()
    image = models.ForeignKey(StoredImage, models.PROTECT, related_name="+")
    questions = models.JSONField()  # for each prompt family: family, text, options, answer, answer_kind

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["version", "position"], name="one_example_per_position")
        ]

    def __str__(self) -> str:
        return f"Seed {self.seed}"
