import uuid

from django.db import models

from review.models.categories import Category
from review.models.reviewers import Reviewer
from review.models.studies import Item

FLAGS = ("instructions", "image", "answer")


class VerdictFields(models.Model):
    """What a reviewer says in the second step."""

    valid = models.BooleanField(null=True)  # None until the verdict, and where a quick study asked for none
    flag_instructions = models.BooleanField(default=False)
    flag_image = models.BooleanField(default=False)
    flag_answer = models.BooleanField(default=False)
    category = models.CharField(max_length=30, choices=Category, blank=True)
    same_answer = models.BooleanField(default=False)  # the reviewer says that the two differ only in form
    note = models.TextField(blank=True)
    pin_x = models.FloatField(null=True)  # from 0 to 1, across and down the image
    pin_y = models.FloatField(null=True)
    pin_image = models.PositiveSmallIntegerField(default=0)  # which of the instance's images, from 0
    sketch = models.JSONField(null=True)  # the scratch layer, if the reviewer sent it with a flag
    submitted_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if getattr(self, f"flag_{flag}")]

    @property
    def pin(self) -> tuple[float, float] | None:
        return None if self.pin_x is None or self.pin_y is None else (self.pin_x, self.pin_y)


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def counted(self) -> "AssignmentQuerySet":
        """Those that may enter a statistic: no practice, no check, and no excluded reviewer."""
        return self.filter(item__role=Item.Role.REGULAR, reviewer__excluded_at=None)

    def with_blind_answer(self) -> "AssignmentQuerySet":
        """Those whose answer was matched against a label."""
        return self.filter(answer_matches__isnull=False)

    def checks(self) -> "AssignmentQuerySet":
        """Finished attention checks, each with `passed`: whether its first verdict flagged the recorded answer.

        Later verdicts do not count, since by then the reviewer may know that they failed. In a quick study, an answer
        that matches the planted one fails the check.
        """
        first = Verdict.objects.filter(assignment=models.OuterRef("pk")).values("flag_answer")[:1]
        done = self.filter(item__role=Item.Role.CHECK, state=Assignment.State.DONE)
        return done.annotate(passed=models.Subquery(first))


class Assignment(VerdictFields):
    """One reviewer's work on one item. Once done it is a review, and holds the latest verdict."""

    class State(models.TextChoices):
        RESERVED = "reserved"  # next in line: only its image may be seen
        SHOWN = "shown"
        ANSWERED = "answered"
        DONE = "done"
        SKIPPED = "skipped"
        EXPIRED = "expired"
        ABANDONED = "abandoned"  # answered, then passed on by the organiser with no verdict

    HELD = (State.RESERVED, State.SHOWN)  # the states that can expire
    UNMATCHED = models.Q(answered_at__isnull=False, answer_matches=None)  # answered where there was no label

    # Random, so that a URL tells nothing about the instance or the order of the dataset.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments", db_index=False)
    reviewer = models.ForeignKey(Reviewer, models.PROTECT, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=State)
    expires_at = models.DateTimeField(null=True, db_index=True)
    shown_at = models.DateTimeField(null=True)
    skip_reason = models.TextField(blank=True)

    answer = models.TextField(null=True)  # noqa: DJ001 - None is "I can't tell"
    answer_matches = models.BooleanField(null=True)
    answered_at = models.DateTimeField(null=True)  # None on a review that was imported without an answer
    revealed_at = models.DateTimeField(null=True)  # from then on, the recorded answer may leave the server
    proof_shown_at = models.DateTimeField(null=True)  # when the reviewer first asked for the world's proof
    seconds = models.FloatField(null=True)
    revision = models.PositiveIntegerField(default=0)  # how many verdicts it has had
    imported = models.BooleanField(default=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "reviewer"],
                condition=~models.Q(state="expired"),
                name="one_review_per_person",
            )
        ]
        indexes = [
            models.Index(fields=["item", "reviewer"], name="assignments_by_item"),
            models.Index(fields=["reviewer", "state"], name="assignments_by_reviewer"),
        ]

    def __str__(self) -> str:
        return str(self.key)


class Verdict(VerdictFields):
    """Every verdict that an assignment has had, the latest included."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="verdicts")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return ", ".join(self.flags) or ("valid" if self.valid else "none was asked")
