from collections.abc import Iterable
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Protocol

from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.answers import AnswerForm, Kind, Target
from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.worlds import WorldVersion
from pixelproof.formats.cells import cells_of
from pixelproof.formats.records import content_hash
from pixelproof.markup import task_noun
from pixelproof.stats.headline import Headline


class Asked(Protocol):
    """An instance, or a named row with `Instance.FORM_FIELDS`."""

    @property
    def answer_kind(self) -> str: ...
    @property
    def options(self) -> list[str]: ...
    @property
    def unit(self) -> str: ...
    @property
    def precision(self) -> int | None: ...
    @property
    def tolerance(self) -> float | None: ...
    @property
    def question(self) -> str: ...


class Answered(Asked, Protocol):
    @property
    def answer(self) -> str: ...
    @property
    def accepted_answers(self) -> list[str]: ...


class _DatasetManager(models.Manager["Dataset"]):
    def get_queryset(self) -> models.QuerySet["Dataset"]:
        return super().get_queryset().filter(deleted=False)


class Dataset(models.Model):
    FIXED = "fixed-instances"  # the name of the one that holds each world version's five for the hard rule
    BY_PRODUCTS = models.Q(name=FIXED) | models.Q(name__startswith="fresh-for-")  # nobody asked for these

    name = models.CharField(max_length=200, unique=True)
    licence = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    not_for_training = models.BooleanField(default=False)
    metric = models.CharField(
        max_length=10,
        choices=Metric.choices(),
        default=Metric.ACCURACY.value,
        help_text="What an answer earns. It ranks models and rewards them.",
    )
    stated_headline = models.JSONField(default=dict, blank=True)  # `Headline.as_json()`
    recipe = models.TextField(blank=True)  # the TOML by which its source was read
    created_at = models.DateTimeField(default=timezone.now)
    # It only holds the instances of a deleted dataset, until they have been cleared away.
    deleted = models.BooleanField(db_default=False, default=False, editable=False)

    objects = _DatasetManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_dataset_change", args=[self.pk])

    def target_of(self, row: Answered) -> Target:
        """By the recorded answer, before any ruling."""
        listed = tuple(row.accepted_answers)
        return Target(form_of(row), tuple(dict.fromkeys([row.answer, *listed])), listed, self.metric)

    @property
    def headline(self) -> Headline:
        return Headline.of(self.stated_headline)

    @cached_property
    def task_noun(self) -> str:
        return task_noun(generated=not (self.recipe or self.instances.filter(version=None).exists()))

    @property
    def version_number(self) -> int:
        return self.versions.aggregate(last=models.Max("number"))["last"] or 1

    def version_before_updates(self, since: datetime | None) -> int | None:
        """The number of the version that it had then. None if that is still the current one."""
        if not since:
            return None
        later = self.versions.filter(number__gt=1, created_at__gt=since).values_list("number", flat=True)
        return first - 1 if (first := later.first()) else None

    @property
    def every_instance(self) -> models.QuerySet["Instance"]:
        """Of all its versions. `instances` holds only those of the current one."""
        return self.instances(manager="objects").all()

    def instances_at(self, moment: datetime | None) -> models.QuerySet["Instance"]:
        """Those of the version that it had then, such as when a study began. None is now."""
        return self.instances_in(self.version_before_updates(moment))

    def instances_in(self, number: int | None) -> models.QuerySet["Instance"]:
        """Those of one version. None is the current one."""
        if not number:
            return self.instances.all()
        return self.every_instance.filter(added_in__lte=number).exclude(retired_in__range=(1, number))

    def ids_at(self, moment: datetime | None) -> dict[int, str]:
        """By primary key, the id that each instance had then, where an update has given it another since."""
        later = self.versions.filter(created_at__gt=moment) if moment else self.versions.none()
        newest_first = later.reverse().values_list("former_ids", flat=True)
        return {int(pk): key for former in newest_first for pk, key in former.items()}


class InstanceQuerySet(models.QuerySet["Instance"]):
    def bulk_create(self, objs: Iterable["Instance"], *args: Any, **kwargs: Any) -> list["Instance"]:
        rows = list(objs)
        _fill_content_hashes(rows)
        return super().bulk_create(rows, *args, **kwargs)


class _CurrentInstances(models.Manager["Instance"]):
    def get_queryset(self) -> InstanceQuerySet:
        return InstanceQuerySet(self.model).filter(retired_in=0)


class Instance(models.Model):
    """One question about its images, with its recorded answer. What reviewers were shown never changes.

    Ask `services.labels` for the final answer, and for whether the instance may be used.

    An update retires the instances whose rows it changes or removes. `Instance.objects` still holds them, but
    `Instance.current` and every relation, such as `dataset.instances`, leave them out.
    """

    class Ruling(models.TextChoices):
        VALID = "valid"
        INVALID = "invalid"
        CORRECTED = "corrected"
        REWRITTEN = "rewritten"  # a new instance supersedes it

    class Change(models.TextChoices):
        """How it differs from its `previous`."""

        UNCHANGED = "unchanged"  # it asks the same with the same key, as when a removed row comes back
        REKEYED = "rekeyed"
        CHANGED = "changed"

    UNLABELLED = models.Q(answer="", defect="")  # as `is_unlabelled`
    MAX_IMAGES = 16
    # The columns behind `form`, for queries that load no others.
    FORM_FIELDS = ("answer_kind", "options", "unit", "precision", "tolerance", "question")

    # This key of `extra` outlives an export and an import, which the link to the draft does not.
    RESTYLED_BY = "restyled_by"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="instances")
    key = models.CharField("id", max_length=255)  # the id in files; it may give the answer away
    image = models.ForeignKey(StoredImage, models.PROTECT, null=True, blank=True, related_name="instances")
    # The hashes of the images after the first. They lie in the row, so a review reads them with no join.
    more_images = models.JSONField(default=list, blank=True)
    question = models.TextField()
    options = models.JSONField(default=list, blank=True)
    answer = models.TextField("recorded answer")  # for a choice, the option's text
    answer_kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])
    # Where the source accepts several answers: all of them as it lists them. VQA accuracy counts the repeats.
    accepted_answers = models.JSONField(default=list, blank=True)
    unit = models.CharField(max_length=100, blank=True)
    precision = models.PositiveSmallIntegerField("decimals", null=True, blank=True)
    tolerance = models.FloatField("relative tolerance", null=True, blank=True)
    # What is wrong with the row itself, such as a key outside the options. It is kept out until it is ruled on.
    defect = models.TextField(blank=True)
    content_hash = models.CharField(max_length=32, blank=True, editable=False)  # see `content_hash`

    # The world's id, or an imported task's name: reports treat the two alike.
    task = models.CharField("world or task", max_length=200)
    profile = models.CharField(max_length=200, blank=True)
    experiment = models.CharField(max_length=200, blank=True)
    difficulty = models.PositiveSmallIntegerField(null=True, blank=True)
    scene_key = models.CharField(max_length=255, blank=True)  # shared by the prompt families of one scene
    family = models.CharField("prompt family", max_length=200, blank=True)
    extra = models.JSONField(default=dict, blank=True)  # an imported row's other columns
    # Where an import found it: the file within the source, the row there from 1, and that row's question from 0.
    source_file = models.TextField(blank=True)
    source_row = models.PositiveIntegerField(null=True, blank=True)
    source_part = models.PositiveIntegerField(null=True, blank=True)
    # The dataset's first version that holds it, and the first that no longer does, or 0. A rewrite has its original's.
    added_in = models.PositiveIntegerField(db_default=1, default=1)
    retired_in = models.PositiveIntegerField(db_default=0, default=0)
    # The retired instance whose place it took in an update.
    previous = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    change = models.CharField(max_length=10, choices=Change, blank=True, db_default="", default="")

    version = models.ForeignKey(WorldVersion, models.PROTECT, null=True, blank=True, related_name="instances")
    seed = models.BigIntegerField(null=True, blank=True)
    scene = models.TextField(blank=True)  # JSON as text: PostgreSQL's own type would reorder its keys
    decision = models.TextField(blank=True)
    # For a restyled image, the instance that it was made from.
    draft = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="restyled")
    # For a question that an adjudicator rewrote, the instance that it replaces.
    supersedes = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="rewrites", db_index=False
    )

    # An adjudicator's last word. The recorded answer itself never changes, as reviews refer to it.
    ruling = models.CharField(max_length=10, choices=Ruling, blank=True)
    corrected_answer = models.TextField(blank=True)
    added_answers = models.JSONField(default=list, blank=True)  # further answers that the ruling accepts

    objects = InstanceQuerySet.as_manager()
    current = _CurrentInstances()

    class Meta:
        base_manager_name, default_manager_name = "objects", "current"
        constraints = [
            models.UniqueConstraint(fields=["dataset", "key", "retired_in"], name="one_instance_per_key")
        ]
        indexes = [
            models.Index(fields=["dataset", "task", "retired_in"], name="instances_by_task"),
            # A dataset's ids are read from this alone, and never from the wide rows.
            models.Index(fields=["dataset", "id", "retired_in"], name="instances_in_order"),
            models.Index(fields=["previous"], condition=models.Q(previous__isnull=False), name="successors"),
            models.Index(fields=["ruling"], condition=~models.Q(ruling=""), name="ruled_instances"),
            models.Index(fields=["dataset"], condition=models.Q(answer=""), name="unlabelled_instances"),
            models.Index(fields=["dataset"], condition=~models.Q(defect=""), name="defective_instances"),
            models.Index(
                fields=["supersedes"], condition=models.Q(supersedes__isnull=False), name="rewrites"
            ),
        ]

    def __str__(self) -> str:
        return self.key

    def save(self, **kwargs: Any) -> None:
        _fill_content_hashes([self])
        super().save(**kwargs)

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_instance_change", args=[self.pk])

    @property
    def image_ids(self) -> tuple[str, ...]:
        """In order: `<image 2>` in the question or an option is the second."""
        return (self.image_id, *self.more_images) if self.image_id else ()

    @property
    def form(self) -> AnswerForm:
        return form_of(self)

    @property
    def target(self) -> Target:
        """By the recorded answer, before any ruling."""
        return self.dataset.target_of(self)

    @property
    def rewrite(self) -> "Instance | None":
        """The instance that now supersedes this one."""
        if self.ruling != self.Ruling.REWRITTEN:
            return None
        return Instance.objects.filter(supersedes=self).order_by("pk").last()

    @property
    def task_noun(self) -> str:
        return task_noun(generated=self.version_id is not None)

    @property
    def other_columns(self) -> list[tuple[str, str]]:
        """Those that are not empty. They may give the answer away, so no reviewer sees them."""
        return [(name, text) for name, text in cells_of(self.extra) if text]

    @property
    def is_restyled(self) -> bool:
        return self.draft_id is not None or self.RESTYLED_BY in self.extra


class LeftOutRow(models.Model):
    """A question of the source that the import left out. Other tools' results still name it, and count its place."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="left_out_rows")
    key = models.CharField("id", max_length=255, blank=True)  # empty where it could not be read
    split = models.CharField(max_length=200, blank=True)
    after = models.CharField(max_length=255, blank=True)  # the id of the last row before it that was kept

    def __str__(self) -> str:
        return self.key


def is_unlabelled(row: Any) -> bool:
    """Whether an instance, or a row of one, came without an answer. A ruling may have given it a label since."""
    return not (row.answer or row.defect)


def form_of(row: Asked) -> AnswerForm:
    options = _shared(tuple(row.options))
    return AnswerForm(row.answer_kind, options, row.unit, row.precision, row.tolerance, row.question)


@lru_cache(maxsize=64)
def _shared(options: tuple[str, ...]) -> tuple[str, ...]:
    """So that the forms of a training set hold its hundreds of classes once, and not once each."""
    return options


def _fill_content_hashes(instances: list[Instance]) -> None:
    wanting = [each for each in instances if not each.content_hash]
    images = StoredImage.objects.only("pixels_sha256").in_bulk(
        {i for each in wanting for i in each.image_ids}
    )
    for each in wanting:
        pixels = [images[sha256].pixels_sha256 for sha256 in each.image_ids]
        each.content_hash = content_hash(pixels, each.question, each.options)
