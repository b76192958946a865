from django.db import models

from pixelproof.apps.catalog.models.datasets import Dataset
from pixelproof.apps.catalog.models.worlds import WorldVersion


class Standing(models.Model):
    """What people have found out about the labels of a world version, or of an imported dataset's task.

    It belongs to a version because mending a world changes its new instances and none of its old ones.
    """

    class Audit(models.TextChoices):
        OPEN = "open"
        SUSPECT = "suspect"
        CONFIRMED = "confirmed"

    class Ruling(models.TextChoices):
        VALID = "valid"
        REJECTED = "rejected"
        CORRECTED = "corrected"

    NO_SYSTEMATIC_FAULT = "no systematic fault found"
    IMPORTED = "Imported with the dataset."  # the evidence of a status that was found elsewhere

    version = models.OneToOneField(WorldVersion, models.PROTECT, null=True, related_name="standing")
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="standings")
    task = models.CharField(max_length=200)

    audit = models.CharField(max_length=10, choices=Audit, default=Audit.OPEN)
    evidence = models.TextField(blank=True)
    ruling = models.CharField(max_length=10, choices=Ruling, blank=True)  # it overrides the audit
    corrections = models.JSONField(default=dict)  # recorded answer to right answer, where corrected
    # Of a dataset's task: the dataset's version when it was ruled on. A later row may be mended already.
    ruled_in = models.PositiveIntegerField(db_default=1, default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "task"], name="one_standing_per_task"),
            models.CheckConstraint(
                condition=models.Q(version=None) ^ models.Q(dataset=None), name="standing_has_one_subject"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.task}: {self.status}"

    @property
    def status(self) -> str:
        return self.ruling or self.audit

    @property
    def wording(self) -> str:
        """The status as pages and files state it.

        An imported task is a bag of unrelated questions, so a clean audit says nothing of any single one.
        """
        return (
            self.NO_SYSTEMATIC_FAULT
            if self.dataset_id and self.status == self.Audit.CONFIRMED
            else self.status
        )
