import random
import secrets
from functools import cached_property
from typing import Any, NotRequired, TypedDict

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.answers import Target
from pixelproof.apps.catalog.models import Dataset, Instance, is_unlabelled
from pixelproof.errors import InputError
from pixelproof.params import options_of
from review.study_params import NewStudy


class _Declared(TypedDict):
    verbose_name: str
    help_text: str
    validators: list[Any]
    default: NotRequired[Any]


def _declared(name: str, usual: int | str | None = None) -> _Declared:
    """A setting's words, limits and default. `usual` is the default of one that depends on the others."""
    each = options_of(NewStudy)[name]
    limits = ((MinValueValidator, each.low), (MaxValueValidator, each.high))
    found = _Declared(
        verbose_name=each.label[0].lower() + each.label[1:],
        help_text=each.help,
        validators=[validator(limit) for validator, limit in limits if limit],
    )
    if (default := usual or each.default) not in (..., None, ""):
        found["default"] = default
    return found


def new_token() -> str:
    # Hexadecimal, because chat programs cut a link short at a final "-" or "_".
    return secrets.token_hex(20)


def random_position() -> float:
    return random.random()


class Study(models.Model):
    """A sample of a dataset, and the rules under which people review it."""

    class Status(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"  # what is on a reviewer's screen can be finished, and nothing new is served
        CLOSED = "closed"
        CREATING = (
            "creating",
            "Being created",
        )  # a large sample is stored in batches, before anyone has a link

    class Stratum(models.TextChoices):
        EXPERIMENT = "experiment"
        PROFILE = "profile"
        WORLD = "world"

    class Shown(models.TextChoices):
        FINAL = "final"  # as they were when each instance entered the study
        RECORDED = "recorded"  # only in studies made before version 0.4

    class Hunt(models.TextChoices):
        WORLDS = "worlds", "Worlds that are wrong throughout"
        INSTANCES = "instances", "Single wrong labels"

    slug = models.SlugField(unique=True, **_declared("slug"))
    title = models.CharField(max_length=200, blank=True, **_declared("title"))
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    guidelines = models.TextField(blank=True, **_declared("guidelines"))
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, editable=False)

    sample = models.PositiveIntegerField(null=True, blank=True, **_declared("sample"))
    seed = models.PositiveIntegerField(**_declared("seed"))
    stratify_by = models.CharField(max_length=10, choices=Stratum, blank=True, **_declared("stratify_by"))
    chosen_by_id = models.BooleanField(default=False, editable=False)  # so it is no random sample
    unreviewed = models.BooleanField(
        default=False, editable=False
    )  # its ids were those that nobody had judged
    labels = models.CharField(
        "labels shown", max_length=10, choices=Shown, default=Shown.FINAL, editable=False
    )
    # Stratum name to {"population": n, "sampled": n}, for weights. Without strata, the one name is "".
    # "left_out" counts the instances beyond the population that rulings kept out of the draw, if there are any.
    strata = models.JSONField(default=dict, editable=False)
    item_count = models.PositiveIntegerField(default=0, editable=False)  # without practice and checks

    budget = models.PositiveIntegerField(null=True, blank=True, **_declared("budget"))
    hunt = models.CharField(max_length=10, choices=Hunt, blank=True, **_declared("hunt", "worlds"))
    second_on_doubt = models.BooleanField(**_declared("second_on_doubt"))
    random_share = models.FloatField(blank=True, **_declared("random_share"))

    reviews_per_item = models.PositiveSmallIntegerField(**_declared("reviews_per_item", 2))
    claim_minutes = models.PositiveSmallIntegerField(**_declared("claim_minutes"))
    reveal_batch = models.PositiveSmallIntegerField(**_declared("reveal_batch", 1))
    quick = models.BooleanField(**_declared("quick"))
    practice_items = models.PositiveSmallIntegerField(**_declared("practice_items"))
    attention_checks = models.PositiveSmallIntegerField(**_declared("attention_checks"))

    scratch_layer = models.BooleanField(**_declared("scratch_layer"))
    proofs = models.BooleanField(**_declared("proofs"))
    categories = models.BooleanField(**_declared("categories"))

    join_token = models.CharField(max_length=64, default=new_token, unique=True, editable=False)
    max_participants = models.PositiveIntegerField(**_declared("max_participants"))
    max_items_per_reviewer = models.PositiveIntegerField(
        null=True, blank=True, **_declared("max_items_per_reviewer")
    )
    consent_text = models.TextField(blank=True, **_declared("consent_text"))
    completion_url = models.URLField(max_length=500, blank=True, **_declared("completion_url"))
    completion_code = models.CharField(max_length=100, blank=True, **_declared("completion_code"))
    completion_percent = models.PositiveSmallIntegerField(blank=True, **_declared("completion_percent"))
    max_failed_checks = models.PositiveSmallIntegerField(
        null=True, blank=True, **_declared("max_failed_checks")
    )
    incomplete_url = models.URLField(max_length=500, blank=True, **_declared("incomplete_url"))
    incomplete_code = models.CharField(max_length=100, blank=True, **_declared("incomplete_code"))

    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("review:study", args=[self.slug])

    @classmethod
    def named(cls, slug: str) -> "Study":
        if study := cls.objects.filter(slug=slug).first():
            return study
        known = ", ".join(cls.objects.values_list("slug", flat=True)[:20])
        raise InputError(f"There is no study named {slug!r}." + (f" There are: {known}." if known else ""))

    @property
    def stratum_noun(self) -> str:
        return self.dataset.task_noun if self.stratify_by == self.Stratum.WORLD else self.stratify_by

    @property
    def instances(self) -> models.QuerySet[Instance]:
        """All of its dataset's, in the version that there was when it began."""
        return self.dataset.instances_at(self.created_at)

    @property
    def former_ids(self) -> dict[int, str]:
        """By an instance's primary key, the id by which the study knows it, where an update has given it another."""
        return self.dataset.ids_at(self.created_at)

    @property
    def how_chosen(self) -> str:
        """For one that is no random sample."""
        return "chosen for being unreviewed" if self.unreviewed else "chosen by id"

    @property
    def reviews_wanted(self) -> int:
        """At most: a targeted study ends early when every world is settled."""
        return self.budget or self.item_count * self.reviews_per_item

    @property
    def join_path(self) -> str:
        return reverse("review:join", args=[self.join_token])

    @property
    def is_random_sample(self) -> bool:
        """Whether the instances in its report stand for the dataset."""
        return not self.chosen_by_id


class Item(models.Model):
    """An instance's place in a study."""

    class Role(models.TextChoices):
        REGULAR = "regular"
        PRACTICE = "practice"
        CHECK = "check"

    study = models.ForeignKey(Study, models.PROTECT, related_name="items", db_index=False)
    instance = models.ForeignKey(Instance, models.PROTECT, related_name="items")
    role = models.CharField(max_length=10, choices=Role, default=Role.REGULAR)
    group = models.CharField(max_length=200, blank=True)
    targeted = models.BooleanField(default=False)  # chosen for doubt or by id, so unfit for estimates
    planted_answer = models.TextField(blank=True)  # what a check shows as the recorded answer
    # How rulings had changed its label when it entered the study. Reviewers see that label, whatever comes later.
    shown_answer = models.TextField(blank=True)  # in place of the recorded answer
    shown_added = models.JSONField(
        null=True, blank=True
    )  # further right answers; null is quicker to read than []
    # Reviews still wanted, less those claimed. A claim is a conditional UPDATE of this number.
    open_slots = models.PositiveSmallIntegerField(default=0)
    position = models.FloatField(default=random_position)
    # An update replaced or removed its instance while the study ran. It is served no more, and gets no slot back.
    withdrawn = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "instance"], name="one_item_per_instance")]
        indexes = [
            models.Index(
                fields=["study", "position"], condition=models.Q(open_slots__gt=0), name="free_items"
            ),
            models.Index(fields=["study", "role"], name="items_by_role"),
        ]

    def __str__(self) -> str:
        return f"Item {self.pk}"

    @property
    def has_label(self) -> bool:
        """Whether its reviewers have a recorded answer to see."""
        return bool(self.shown_answer) or not is_unlabelled(self.instance)

    @cached_property
    def target(self) -> Target:
        """What its reviews are matched against."""
        target = self.instance.target
        if self.shown_answer:
            target = target.corrected(self.shown_answer)
        return target.accepting(self.shown_added) if self.shown_added else target
