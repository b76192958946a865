import random
import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.answers import Target
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.errors import InputError

DEFAULT_RANDOM_SHARE = 0.2  # as in `stats.audit.policy`, whose import would load NumPy for every command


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

    slug = models.SlugField(unique=True, help_text="The study's name in commands, links and file names.")
    title = models.CharField(max_length=200, blank=True, help_text="Reviewers see this: name no world in it.")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    guidelines = models.TextField(
        blank=True, help_text="Plain text, shown to reviewers after the standard steps."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, editable=False)

    sample = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text="Empty takes every instance."
    )
    seed = models.PositiveIntegerField(default=0)
    stratify_by = models.CharField(max_length=10, choices=Stratum, blank=True)
    chosen_by_id = models.BooleanField(default=False, editable=False)  # so it is no random sample
    labels = models.CharField(
        "labels shown", max_length=10, choices=Shown, default=Shown.FINAL, editable=False
    )
    # Stratum name to {"population": n, "sampled": n}, for weights. Without strata, the one name is "".
    # "left_out" counts the instances beyond the population that rulings kept out of the draw, if there are any.
    strata = models.JSONField(default=dict, editable=False)
    item_count = models.PositiveIntegerField(default=0, editable=False)  # without practice and checks

    budget = models.PositiveIntegerField(
        "budget of reviews",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Makes the study targeted: it spends up to this many reviews where labels are most in doubt.",
    )
    hunt = models.CharField(
        max_length=10,
        choices=Hunt,
        default=Hunt.WORLDS,
        blank=True,
        help_text="What a targeted study looks for.",
    )
    second_on_doubt = models.BooleanField(
        "second review only on doubt",
        default=False,
        help_text="In a hunt for single labels, calls in more reviewers only where the first disagrees or flags.",
    )
    random_share = models.FloatField(
        default=DEFAULT_RANDOM_SHARE,
        blank=True,
        validators=[MinValueValidator(0.05), MaxValueValidator(0.9)],
        help_text="Of a targeted study's instances, the share drawn at random. Only those feed the report's rates.",
    )

    reviews_per_item = models.PositiveSmallIntegerField(
        "reviews per instance", default=2, validators=[MinValueValidator(1), MaxValueValidator(20)]
    )
    claim_minutes = models.PositiveSmallIntegerField(
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(10_080)],
        help_text="After this long without an answer, an instance may pass to someone else.",
    )
    reveal_batch = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(200)],
        help_text="Recorded answers are held back until a reviewer has locked this many answers.",
    )
    quick = models.BooleanField(
        default=False,
        help_text="An answer that matches ends the review. Only a mismatch or a flag brings the second step.",
    )
    practice_items = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(100)], help_text="Shown first, with feedback; never counted."
    )
    attention_checks = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(100)],
        help_text="Instances shown with a wrong recorded answer, which a reviewer should flag; never counted.",
    )

    scratch_layer = models.BooleanField(
        default=True, help_text="Reviewers may draw and count on the image. This changes a human baseline."
    )
    proofs = models.BooleanField(
        default=True,
        help_text="After the reveal, reviewers may ask for the marks that prove a world's answer.",
    )
    categories = models.BooleanField(
        default=False, help_text="Reviewers may name the kind of fault that they flag."
    )

    join_token = models.CharField(max_length=64, default=new_token, unique=True, editable=False)
    max_participants = models.PositiveIntegerField(
        default=0, help_text="How many people may join by the open link. 0 turns the link off."
    )
    max_items_per_reviewer = models.PositiveIntegerField(
        "most instances per reviewer", null=True, blank=True, validators=[MinValueValidator(1)]
    )
    consent_text = models.TextField(blank=True, help_text="People who use the open link must agree to this.")
    completion_url = models.URLField(
        "completion link", max_length=500, blank=True, help_text="Offered when a participant finishes."
    )
    completion_code = models.CharField(max_length=100, blank=True)
    completion_percent = models.PositiveSmallIntegerField(
        "share that earns completion",
        default=80,
        blank=True,
        validators=[MaxValueValidator(100)],
        help_text="The percentage of their instances that someone must review. A skip is no review.",
    )
    max_failed_checks = models.PositiveSmallIntegerField(
        "most failed checks",
        null=True,
        blank=True,
        validators=[MaxValueValidator(100)],
        help_text="Someone who fails more attention checks does not earn completion. Empty means no limit.",
    )
    incomplete_url = models.URLField(
        "link for those who fall short",
        max_length=500,
        blank=True,
        help_text="In place of the completion link.",
    )
    incomplete_code = models.CharField(
        "code for those who fall short",
        max_length=100,
        blank=True,
        help_text="In place of the completion code.",
    )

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
    def target(self) -> Target:
        """What its reviews are matched against."""
        target = self.instance.target
        if self.shown_answer:
            target = target.corrected(self.shown_answer)
        return target.accepting(self.shown_added) if self.shown_added else target
