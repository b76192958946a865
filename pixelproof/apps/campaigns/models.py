from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.agents import rules
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.profiles import all_profiles, parse_profile
from pixelproof.agents.spec import CampaignSpec
from pixelproof.apps.catalog.models import Campaign, StoredImage, WorldVersion
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.jobs.models import Job
from pixelproof.errors import InputError

STOP_REASONS = rules.STOP_REASONS | {
    "requested": "It was asked to stop.",
    "evaluator_failure": "No starting world could be evaluated.",
    "imported": "It was run elsewhere, and imported.",
}
LIMITS = ("budget", "max_episodes", "cost_cap")  # the reasons that only a higher limit can lift
_SILENCE = timedelta(seconds=30)


class Loop(models.Model):
    """How a campaign's agent is run, and where that work stands. To users, this is part of the campaign.

    It is named for the loop of episodes, as its tables are. The catalogue's `Campaign` only groups worlds, and
    exists too for worlds that no agent wrote.
    """

    class Stop(models.TextChoices):
        AFTER_EPISODE = "after"
        NOW = "now"

    campaign = models.OneToOneField(Campaign, models.PROTECT, primary_key=True, related_name="loop")
    settings = models.JSONField(default=dict)  # `CampaignSpec.to_dict()`; empty for an imported campaign
    steering = models.CharField(max_length=10, blank=True)
    profile = models.CharField(max_length=200, blank=True)
    starting = models.ManyToManyField(WorldVersion, related_name="+")
    panel = models.ManyToManyField(Evaluator, related_name="+")

    stop_request = models.CharField(max_length=10, choices=Stop, blank=True)
    stop_reason = models.CharField(
        max_length=30, blank=True
    )  # a key of STOP_REASONS; blank while it should run
    stop_detail = models.TextField(blank=True)
    forgiven = models.PositiveIntegerField(default=0)  # episodes before the last resume
    primed = models.BooleanField(default=False)  # since then, the evaluations that were owed have been made
    capped = models.BooleanField(default=False)  # the cost cap has held back a call

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # None in the foreground
    ticket = models.PositiveIntegerField(default=0)  # only the job that was queued with this number may run
    seen_at = models.DateTimeField(null=True)  # a runner's last sign of life
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "campaign's run"

    def __str__(self) -> str:
        return str(self.campaign)

    @property
    def spec(self) -> CampaignSpec:
        return parse_campaign(self.settings)

    @property
    def imported(self) -> bool:
        return self.stop_reason == "imported"

    @property
    def active(self) -> bool:
        if self.stop_reason:
            return False
        if self.job:
            return self.job.active
        return bool(self.seen_at and timezone.now() - self.seen_at < _SILENCE)

    @property
    def state(self) -> str:
        if self.active:
            return "stopping" if self.stop_request else "running"
        if self.stop_reason in LIMITS:
            return "finished"
        return {"": "interrupted", "imported": "imported"}.get(self.stop_reason, "stopped")

    @property
    def tone(self) -> str:
        if self.active or self.stop_reason in LIMITS:
            return "good"
        return {"imported": "", "requested": "warn"}.get(self.stop_reason, "bad")

    @property
    def explanation(self) -> str:
        """Why it is not running; blank while it is."""
        if self.stop_reason:
            return f"{STOP_REASONS[self.stop_reason]} {self.stop_detail}".strip()
        if self.active:
            return ""
        return f"Its run ended without a stop. {self.job.summary if self.job else ''}".strip()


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


class Profile(models.Model):
    """A profile written in the admin. A campaign keeps its own copy, so editing this one changes no campaign."""

    slug = models.SlugField("id", max_length=100, unique=True, help_text="As a campaign file names it.")
    title = models.CharField(max_length=200)
    instructions = models.TextField(help_text="The kind of visual computation that a question must need.")
    questions = models.TextField("example questions", blank=True, help_text="One a line; five is usual.")
    avoid = models.TextField("scenes to reject", blank=True, help_text="One fault a line.")
    example_worlds = models.TextField(blank=True, help_text="Ids of built-in worlds, one a line.")

    LISTS = ("questions", "avoid", "example_worlds")

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug

    def as_table(self) -> dict[str, Any]:
        lists = {
            key: [line.strip() for line in getattr(self, key).splitlines() if line.strip()]
            for key in self.LISTS
        }
        return {"id": self.slug, "title": self.title, "instructions": self.instructions, **lists}

    def clean(self) -> None:
        self.slug = self.slug.lower()
        try:
            if self.slug in [profile.id for profile in all_profiles()]:
                raise InputError(f"There is already a profile called {self.slug}.")
            if self.slug and self.instructions:  # or their own fields report it
                parse_profile(self.as_table())
        except InputError as error:
            raise ValidationError(str(error)) from None
