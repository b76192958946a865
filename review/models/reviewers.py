from django.db import models
from django.urls import reverse
from django.utils import timezone

from review.models.studies import Item, Study, new_token


class Reviewer(models.Model):
    """One person in one study. The token is their whole identity: they have no account."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="reviewers")
    name = models.CharField(max_length=100)
    number = models.PositiveIntegerField(editable=False)  # from 1 within the study, for the pseudonym
    token = models.CharField(max_length=64, default=new_token, unique=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)
    excluded_at = models.DateTimeField(null=True, editable=False)
    # Since when they have found nothing left for them, having worked until then. See `services.completion`.
    ran_out_at = models.DateTimeField(null=True, editable=False)
    # Closing a study sets this on each of its reviewers' rows, and so waits for whatever they are saving.
    frozen = models.BooleanField(default=False, editable=False)

    # Set for those who came by the open link.
    joined_at = models.DateTimeField(null=True, editable=False)
    lapsed_at = models.DateTimeField(null=True, editable=False)  # when their place went to someone else
    consented_to = models.TextField(blank=True, editable=False)
    prolific_pid = models.CharField(max_length=64, blank=True, editable=False)
    prolific_study = models.CharField(max_length=64, blank=True, editable=False)
    prolific_session = models.CharField(max_length=64, blank=True, editable=False)

    # Kept as a number so that the progress bar costs the same in a study of any size.
    done_count = models.PositiveIntegerField("reviews", default=0, editable=False)
    active_at = models.DateTimeField("last review", null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    is_preview = False  # an organiser who is trying the study, and whose work is never stored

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
        if self.excluded_at:
            return "excluded"
        return "revoked" if self.revoked_at else "lapsed" if self.lapsed_at else "active"


class Earmark(models.Model):
    """An item that is planned for a capped reviewer and not yet claimed. See `services.earmarks`."""

    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="earmarks", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="earmarks")

    class Meta:
        indexes = [models.Index(fields=["reviewer", "id"], name="earmarks_in_order")]

    def __str__(self) -> str:
        return f"Earmark {self.pk}"
