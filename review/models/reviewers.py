from django.db import models
from django.urls import reverse
from django.utils import timezone

from review.models.studies import Study, new_token


class Reviewer(models.Model):
    """One person in one study. The token is their whole identity: they have no account."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="reviewers")
    name = models.CharField(max_length=100)
    number = models.PositiveIntegerField(editable=False)  # from 1 within the study, for the pseudonym
    token = models.CharField(max_length=64, default=new_token, unique=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)
    excluded_at = models.DateTimeField(null=True, editable=False)

    # Set for those who came by the open link.
    joined_at = models.DateTimeField(null=True, editable=False)
    consented_to = models.TextField(blank=True, editable=False)
    prolific_pid = models.CharField(max_length=64, blank=True, editable=False)
    prolific_study = models.CharField(max_length=64, blank=True, editable=False)
    prolific_session = models.CharField(max_length=64, blank=True, editable=False)

    # Kept as a number so that the progress bar costs the same in a study of any size.
    done_count = models.PositiveIntegerField("reviews", default=0, editable=False)
    active_at = models.DateTimeField("last review", null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_reviewer_per_name"),
            models.UniqueConstraint(fields=["study", "number"], name="one_reviewer_per_number"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def pseudonym(self) -> str:
        return f"R{self.number}"

    @property
    def invite_path(self) -> str:
        return reverse("review:home", args=[self.token])

    @property
    def status(self) -> str:
        return "excluded" if self.excluded_at else "revoked" if self.revoked_at else "active"
