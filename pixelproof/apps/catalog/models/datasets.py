from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.answers import Kind
from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.worlds import WorldVersion


class Dataset(models.Model):
    name = models.CharField(max_length=200, unique=True)
    licence = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    not_for_training = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_dataset_change", args=[self.pk])


class Instance(models.Model):
    """One question about one image, with its recorded answer."""

    class Ruling(models.TextChoices):
        VALID = "valid"
        INVALID = "invalid"
        CORRECTED = "corrected"

    # This key of `extra` outlives an export and an import, which the link to the draft does not.
    RESTYLED_BY = "restyled_by"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="instances")
    key = models.CharField("id", max_length=255)  # the id in files; it may give the answer away
    image = models.ForeignKey(StoredImage, models.PROTECT, related_name="instances")
    question = models.TextField()
    options = models.JSONField(default=list, blank=True)
    answer = models.TextField("recorded answer")  # for a choice, the option's text
    answer_kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])

    # The world's id, or an imported task's name: reports treat the two alike.
    task = models.CharField("world or task", max_length=200)
    profile = models.CharField(max_length=200, blank=True)
    experiment = models.CharField(max_length=200, blank=True)
    difficulty = models.PositiveSmallIntegerField(null=True, blank=True)
    scene_key = models.CharField(max_length=255, blank=True)  # shared by the prompt families of one scene
    family = models.CharField("prompt family", max_length=200, blank=True)
    extra = models.JSONField(default=dict, blank=True)  # an imported row's other columns

    version = models.ForeignKey(WorldVersion, models.PROTECT, null=True, blank=True, related_name="instances")
    seed = models.BigIntegerField(null=True, blank=True)
    scene = models.TextField(blank=True)  # JSON as text: PostgreSQL's own type would reorder its keys
    decision = models.TextField(blank=True)
    # For a restyled image, the instance that it was made from.
    draft = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="restyled")

    # An adjudicator's last word. The recorded answer itself never changes, as reviews refer to it.
    ruling = models.CharField(max_length=10, choices=Ruling, blank=True)
    corrected_answer = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="one_instance_per_key")]
        indexes = [
            models.Index(fields=["dataset", "task"]),
            models.Index(fields=["ruling"], condition=~models.Q(ruling=""), name="ruled_instances"),
        ]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_instance_change", args=[self.pk])

    @property
    def is_restyled(self) -> bool:
        return self.draft_id is not None or self.RESTYLED_BY in self.extra
