from copy import copy
from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.jobs.models import Job


class Work(models.Model):
    """What a command runs in the foreground, or a job on the training queue."""

    SILENCE = timedelta(minutes=2)

    name = models.CharField(max_length=200, unique=True)
    design = models.JSONField(default=dict)  # the fields of lora's Design
    recipe = models.JSONField()  # and of its Hyperparameters
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)  # while it runs
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(f"admin:finetunes_{self._meta.model_name}_change", args=[self.pk])

    @property
    def status(self) -> str:
        if self.job and self.job.active:
            return self.job.status
        if self.heartbeat_at and timezone.now() - self.heartbeat_at < self.SILENCE:
            return "running"
        return "failed" if self.error else "done" if self.finished_at else "unfinished"

    @property
    def active(self) -> bool:
        return self.status in Job.ACTIVE

    @property
    def tone(self) -> str:
        return {"done": "good", "failed": "bad", "unfinished": "warn"}.get(self.status, "")


class Transfer(Work):
    """A whole study: splits, a checkpoint of each base model on each, and their scores."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="+")
    base_models = models.JSONField()

    class Meta(Work.Meta):
        verbose_name = "transfer study"
        verbose_name_plural = "transfer studies"


class Benchmark(models.Model):
    """An outside dataset on which a study tests every checkpoint."""

    transfer = models.ForeignKey(Transfer, models.CASCADE, related_name="benchmarks")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="+")
    anls = models.BooleanField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.dataset}{' (ANLS)' * self.anls}"

    @property
    def scored_dataset(self) -> Dataset:
        """Its dataset, under the metric that this study scores it by. Never save it."""
        scored = copy(self.dataset)
        scored.metric = Metric.ANLS if self.anls else scored.metric
        return scored


class Split(models.Model):
    """The instances on each side, fixed before any training."""

    label = models.TextField()  # what is held out
    repeat = models.PositiveSmallIntegerField()
    members = models.JSONField()  # train, validation and test, each to instance ids
    summary = models.JSONField()  # what `pixelproof split` prints

    def __str__(self) -> str:
        return f"{self.label}, repeat {self.repeat + 1}"


class Finetune(Work):
    """The training of one adapter, on a dataset or on a folder of examples."""

    model = models.CharField("base model", max_length=500)
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="+")
    split = models.ForeignKey(Split, models.PROTECT, null=True, related_name="finetunes")
    folder = models.TextField(blank=True)
    transfer = models.ForeignKey(Transfer, models.CASCADE, null=True, related_name="finetunes")

    digest = models.CharField(max_length=64, blank=True)  # of the examples that it trains on
    examples = models.PositiveIntegerField(default=0)
    step = models.PositiveIntegerField(default=0)
    steps = models.PositiveIntegerField(default=0)
    machine = models.TextField(blank=True)
    # Names in the store, which every worker shares.
    checkpoint = models.TextField(blank=True)
    checkpoint_step = models.PositiveIntegerField(default=0)
    adapter = models.TextField(blank=True)
    evaluator = models.ForeignKey(Evaluator, models.PROTECT, null=True, related_name="+")

    class Meta(Work.Meta):
        verbose_name = "fine-tune"

    @property
    def status(self) -> str:
        own = super().status
        return "queued" if own == "unfinished" and self.transfer and self.transfer.active else own


class Loss(models.Model):
    finetune = models.ForeignKey(Finetune, models.CASCADE, related_name="losses")
    step = models.PositiveIntegerField()
    train = models.FloatField(null=True)
    validation = models.FloatField(null=True)

    class Meta:
        ordering = ["step"]
        constraints = [models.UniqueConstraint(fields=["finetune", "step"], name="one_loss_per_step")]

    def __str__(self) -> str:
        return f"Step {self.step}"


class Score(models.Model):
    """A checkpoint beside its base, on its held-out instances or on a benchmark."""

    finetune = models.ForeignKey(Finetune, models.CASCADE, related_name="scores")
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, null=True, related_name="scores")
    clusters = models.JSONField()  # as stats.change takes them
    base_unanswered = models.PositiveIntegerField()  # replies that were unparseable or refused
    tuned_unanswered = models.PositiveIntegerField()
    missing = models.PositiveIntegerField()  # instances on which a call failed; they are in no figure

    def __str__(self) -> str:
        return f"{self.finetune} on {self.benchmark or 'its held-out instances'}"
