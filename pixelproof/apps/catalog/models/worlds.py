from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.querysets import WorldQuerySet


class Campaign(models.Model):
    """A collection of worlds with one origin."""

    name = models.CharField(max_length=200, unique=True)
    experiment = models.CharField(max_length=200, blank=True, help_text="Reports group campaigns by this.")
    agent = models.CharField("coding agent", max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_campaign_change", args=[self.pk])


class World(models.Model):
    slug = models.CharField("id", max_length=200, unique=True)
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="worlds")
    title = models.TextField()
    profile = models.CharField(max_length=200, blank=True, db_index=True)
    activevision_task = models.CharField("ActiveVision task", max_length=200, blank=True)
    current = models.ForeignKey("WorldVersion", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = WorldQuerySet.as_manager()

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_world_change", args=[self.pk])


class WorldVersion(models.Model):
    """A world's source at one moment. It never changes, apart from its proof, which the digest leaves out."""

    world = models.ForeignKey(World, models.PROTECT, related_name="versions")
    digest = models.CharField(max_length=64, db_index=True)
    files = models.JSONField()  # file name to text
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["world", "digest"], name="one_version_per_digest")]

    def __str__(self) -> str:
        return f"{self.world} {self.digest[:8]}"

    def get_absolute_url(self) -> str:
        return f"{reverse('admin:catalog_world_change', args=[self.world_id])}?version={self.pk}"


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
