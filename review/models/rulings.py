from django.db import models
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.markup import counted
from review.models.categories import Category
from review.models.studies import Study


class BulkRuling(models.Model):
    """Rulings on many instances that were made as one, and can be undone as one."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="bulk_rulings")
    description = models.TextField()
    size = models.PositiveIntegerField(default=0)
    # By an instance's id, the ruling that it had before, if any. One that came with an import has no other record.
    replaced = models.JSONField(default=dict)
    actor = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.description}: {counted(self.size, 'instance')}"


class Ruling(models.Model):
    """One act of an adjudicator, on an instance or on a world. A later ruling replaces it, and both are kept.

    Only `adjudication.rulings.Adjudicator` makes one.
    """

    class Kind(models.TextChoices):
        VALID = "valid"
        INVALID = "invalid"
        CORRECTED = "corrected"
        REWRITTEN = "rewritten"
        WITHDRAWN = "withdrawn"

    instance = models.ForeignKey(Instance, models.PROTECT, null=True, related_name="rulings")
    standing = models.ForeignKey(Standing, models.PROTECT, null=True, related_name="rulings")
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="rulings")  # where it was made
    # That of which it is a part, or which it undoes.
    bulk = models.ForeignKey(BulkRuling, models.PROTECT, null=True, related_name="rulings")

    kind = models.CharField(max_length=10, choices=Kind)
    answer = models.TextField(blank=True)  # the right one, for a corrected instance
    accepted = models.JSONField(default=list)  # further answers that count as right
    corrections = models.JSONField(default=dict)  # recorded answer to right answer, for a corrected world

    category = models.CharField(max_length=30, choices=Category, blank=True)
    reason = models.TextField(blank=True)  # public: errata and releases show it
    note = models.TextField(blank=True)  # private: no export or release holds it
    source = models.TextField(blank=True)  # public: who reported the fault, where that was someone else
    actor = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(instance=None) ^ models.Q(standing=None), name="ruling_has_one_subject"
            )
        ]

    def __str__(self) -> str:
        changes = "; ".join(f"{old} to {new}" for old, new in self.corrections.items())
        accepted = f", also accepting {'; '.join(self.accepted)}" if self.accepted else ""
        return (
            self.kind
            + (f" to {self.answer}" if self.answer else "")
            + accepted
            + (changes and f": {changes}")
        )
