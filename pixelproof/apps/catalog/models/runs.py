from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.catalog.models.datasets import Instance
from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.querysets import ReplayQuerySet
from pixelproof.apps.catalog.models.worlds import WorldVersion


class Run(models.Model):
    """Something measured by running a world version, and what it was measured on."""

    isolation = models.CharField(max_length=100)
    libraries = models.JSONField()  # name to version
    created_at = models.DateTimeField("run at", default=timezone.now)

    class Meta:
        abstract = True


class CheckRun(Run):
    version = models.ForeignKey(WorldVersion, models.PROTECT, related_name="check_runs")
    passed = models.BooleanField()
    seed = models.BigIntegerField()
    difficulty = models.PositiveSmallIntegerField(null=True)
    checks = models.JSONField()  # for each check: name, status, detail, explanation

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Checks of {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_checkrun_change", args=[self.pk])

    @property
    def summary(self) -> str:
        notes = [
            f"{label}: {', '.join(names)}."
            for status, label in (("fail", "Failed"), ("warn", "Warnings"), ("not_run", "Not run"))
            if (names := [check["name"] for check in self.checks if check["status"] == status])
        ]
        return " ".join(notes) or "No check failed or warned."


class Replay(Run):
    class Mode(models.TextChoices):
        FRESH = "fresh", "Fresh scenes"
        STORED = "stored", "Stored instances"

    version = models.ForeignKey(WorldVersion, models.PROTECT, related_name="replays")
    mode = models.CharField(max_length=10, choices=Mode)
    passed = models.BooleanField()
    seed = models.BigIntegerField(null=True)
    difficulty = models.PositiveSmallIntegerField(null=True)
    # In the stored mode these count instances: all, the unchanged, none, and the changed.
    scenes = models.PositiveIntegerField()
    agreed = models.PositiveIntegerField()
    quarantined = models.PositiveIntegerField()
    failed = models.PositiveIntegerField()

    objects = ReplayQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Replay of {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_replay_change", args=[self.pk])

    @property
    def summary(self) -> str:
        unreached = self.scenes - self.agreed - self.quarantined - self.failed
        end = f", {unreached} not reached." if unreached else "."
        if self.mode == self.Mode.STORED:
            return f"Of {self.scenes} stored instances, {self.agreed} unchanged, {self.failed} changed{end}"
        return (
            f"Of {self.scenes} scenes, {self.agreed} agreed, {self.quarantined} quarantined, "
            f"{self.failed} failed{end}"
        )


class Failure(models.Model):
    """One thing that a check run or a replay found wrong."""

    check_run = models.ForeignKey(CheckRun, models.CASCADE, null=True, related_name="failures")
    replay = models.ForeignKey(Replay, models.CASCADE, null=True, related_name="failures")
    check_name = models.CharField(max_length=20)
    message = models.TextField()
    seed = models.BigIntegerField(null=True)
    image = models.ForeignKey(StoredImage, models.PROTECT, null=True, related_name="+")
    forward = models.TextField(blank=True)
    inverse = models.TextField(blank=True)
    traceback = models.TextField(blank=True)
    # The stored instance that changed; `image` and `forward` are then what its scene gives now.
    instance = models.ForeignKey(Instance, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.message


class Pattern(Run):
    """Where in the image a world version's answer lies. Its scenes are fixed, so one measurement is kept."""

    version = models.OneToOneField(WorldVersion, models.PROTECT, related_name="pattern")
    extent = models.CharField(max_length=20, blank=True)  # blank, with shape, where no cell is active
    shape = models.CharField(max_length=20, blank=True)
    complete = models.BooleanField()
    stable = models.BooleanField()
    footprint = models.JSONField(null=True)  # span, elongation, fill, components

    def __str__(self) -> str:
        return f"{self.extent}, {self.shape}" if self.extent else "no active cell"


class Mask(models.Model):
    """The cells of one image that a world version's inverse program depends on."""

    version = models.ForeignKey(WorldVersion, models.PROTECT, related_name="masks")
    image = models.ForeignKey(StoredImage, models.PROTECT, related_name="+")
    pattern = models.ForeignKey(
        Pattern, models.CASCADE, null=True, related_name="masks"
    )  # null: an instance's
    seed = models.BigIntegerField(null=True)
    cells = models.JSONField()  # 8 rows of 8 from the top left; true is active
    extent = models.CharField(max_length=20, blank=True)
    shape = models.CharField(max_length=20, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.extent}, {self.shape}" if self.extent else "no active cell"

    @property
    def active(self) -> list[tuple[int, int]]:
        """The row and column of each active cell."""
        return [(row, column) for row, line in enumerate(self.cells) for column, on in enumerate(line) if on]
