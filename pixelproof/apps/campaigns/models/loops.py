from datetime import timedelta

from django.db import models
from django.utils import timezone

from pixelproof.agents import rules
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.spec import CampaignSpec
from pixelproof.apps.catalog.models import Campaign, WorldVersion
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.jobs.models import Job

STOP_REASONS = rules.STOP_REASONS | {
    "requested": "It was asked to stop.",
    "evaluator_failure": "No starting world could be evaluated.",
    "imported": "It was run elsewhere, and imported.",
}
LIMITS = ("budget", "max_episodes", "cost_cap")  # the reasons that only a higher limit can lift
_SILENCE = timedelta(seconds=30)


class Loop(models.Model):
    """How a campaign's agent is run, and where that work stands. To users, this is part of the campaign."""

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
