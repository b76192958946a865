from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.campaigns.models.loops import Loop
from pixelproof.apps.catalog.models import StoredImage, WorldVersion

if TYPE_CHECKING:
    from pixelproof.agents.spatial import Pair


class Episode(models.Model):
    """One fresh agent's try at one world. Each stage is stored before the next begins, so any can be resumed."""

    class Stage(models.TextChoices):
        WORKING = "working", "the agent is working"
        SUBMITTED = "submitted", "to be verified"
        ACCEPTED = "accepted", "to be replayed and measured"
        DONE = "done", "done"

    class Result(models.TextChoices):
        ACCEPTED = "accepted", "accepted"
        FAILED = "failed", "failed its checks"
        DUPLICATE = "duplicate", "duplicate"
        INVALID = "invalid", "unreadable submission"
        EMPTY = "empty", "nothing submitted"
        # The fault is not the world's, so these are never rejections.
        MISSING_PROGRAM = "missing_program", "program missing"
        LOGIN_REFUSED = "login_refused", "login refused"
        QUOTA_EXHAUSTED = "quota_exhausted", "quota exhausted"
        PROVIDER_ERROR = "provider_error", "provider failed"
        INTERRUPTED = "interrupted", "interrupted"

    REJECTIONS = (Result.FAILED, Result.DUPLICATE, Result.INVALID, Result.EMPTY)

    loop = models.ForeignKey(Loop, models.PROTECT, related_name="episodes", verbose_name="campaign")
    number = models.PositiveIntegerField()
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.WORKING)
    result = models.CharField(max_length=20, choices=Result, blank=True)
    reason = models.TextField(blank=True)  # for a result other than acceptance
    started_at = models.DateTimeField(default=timezone.now)

    # What the agent was given.
    limit = models.FloatField(null=True)  # seconds
    requested_extent = models.CharField(max_length=20, blank=True)
    requested_shape = models.CharField(max_length=20, blank=True)

    # What it did. A null count was not reported.
    agent_seconds = models.FloatField(default=0)
    input_tokens = models.PositiveBigIntegerField(null=True)
    cached_tokens = models.PositiveBigIntegerField(null=True)
    output_tokens = models.PositiveBigIntegerField(null=True)
    cost = models.FloatField(null=True)  # US dollars
    inverse_failed = models.BooleanField(null=True)  # in one of its own checks; null where imported
    ending = models.CharField(max_length=20, blank=True)
    detail = models.TextField(blank=True)
    isolation = models.CharField(max_length=100, blank=True)
    candidate = models.TextField(blank=True)  # the id that it chose
    imported_as = models.TextField(blank=True)  # its id in the record of the runner that ran it

    # What we found.
    failed_checks = models.CharField(max_length=200, blank=True)  # the names, with spaces between
    version = models.OneToOneField(WorldVersion, models.PROTECT, null=True, related_name="episode")
    evaluation_complete = models.BooleanField(null=True)
    evaluation_problem = models.TextField(blank=True)
    pattern_problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["loop", "number"], name="one_episode_per_number")]

    def __str__(self) -> str:
        return f"Episode {self.number} of {self.loop}"

    def get_absolute_url(self) -> str:
        return reverse("admin:campaigns_episode_change", args=[self.pk])

    @property
    def requested(self) -> "Pair | None":
        from pixelproof.agents.spatial import Pair  # noqa: PLC0415 - it loads NumPy

        return Pair(self.requested_extent, self.requested_shape) if self.requested_extent else None

    @property
    def status(self) -> str:
        if self.stage == self.Stage.WORKING and not self.loop.active:  # the next runner will record as much
            return self.Result.INTERRUPTED.label
        return self.get_result_display() or self.get_stage_display()

    @property
    def tone(self) -> str:
        if self.result in self.REJECTIONS:
            return "bad"
        return {"": "", "accepted": "good"}.get(self.result, "warn")


class Dossier(models.Model):
    """The bulky part of an episode's record, kept apart so that tables over all episodes read little."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="dossier")
    given = models.JSONField(default=list)  # [path, text]; the text is null for source and images
    own_checks = models.JSONField(default=list)  # for each: seconds, command, digest, passed, failed
    gaps = models.JSONField(default=list)  # in the agent's isolation
    files = models.JSONField(default=dict)  # as submitted
    fingerprint = models.JSONField(null=True)  # of an accepted world
    # Of a world that was refused.
    checks = models.JSONField(default=list)  # as in CheckRun
    report = models.TextField(blank=True)  # for the next agent
    failure_image = models.ForeignKey(StoredImage, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.episode)


class Step(models.Model):
    """One entry of an episode's transcript, with secrets masked."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="steps")
    seconds = models.FloatField()
    kind = models.CharField(max_length=10)
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
