import math
from collections.abc import Iterable
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.errors import InputError
from pixelproof.vlm.address import Address
from pixelproof.vlm.replies import Status

# Raise this when the reader of replies changes. Reports then check whether scoring again would change anything.
READER_VERSION = 2
_PRICE = [MinValueValidator(0), MaxValueValidator(1_000_000)]


class Evaluator(models.Model):
    """A model with one set of settings."""

    class Provider(models.TextChoices):
        ENDPOINT = "endpoint", "OpenAI-compatible endpoint"
        LOCAL = "local", "Local Hugging Face model"
        IMPORTED = "imported", "Imported predictions"

    class Tier(models.TextChoices):
        FRONTIER = "frontier"
        OPEN_WEIGHT = "open-weight", "Open-weight"

    class Prompt(models.TextChoices):
        JSON = "json", "JSON with answer, confidence and rationale"
        SHORT = "short", "The answer alone"

    # These decide what the model replies, so they are fixed once a reply is stored.
    IDENTITY = (
        *("provider", "model", "prompt", "reasoning_effort", "max_tokens", "adapter", "split_images"),
        *("no_image", "temperature"),
    )

    name = models.CharField(max_length=200, unique=True)
    provider = models.CharField(max_length=10, choices=Provider, default=Provider.ENDPOINT)
    model = models.CharField(max_length=500, help_text="The endpoint's name for it, or a hub id or folder.")
    tier = models.CharField(max_length=12, choices=Tier, blank=True)
    on_panel = models.BooleanField(
        "on the hard rule's panel",
        default=False,
        help_text="The panel has three seats. The oldest frontier evaluators take those left free.",
    )
    prompt = models.CharField(max_length=10, choices=Prompt, default=Prompt.JSON)
    reasoning_effort = models.CharField(max_length=20, blank=True, help_text="Such as low or high.")
    max_tokens = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text="The longest reply."
    )
    temperature = models.FloatField(
        null=True,
        blank=True,
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text="A model that refuses 0 is asked without one. Empty sends none, so the server chooses.",
    )
    no_image = models.BooleanField(
        "without images",
        default=False,
        help_text="The model gets the words alone, which shows how far it gets without looking.",
    )

    base_url = models.CharField("base URL", max_length=500, blank=True, help_text="Empty for OpenAI's own.")
    api_key_env = models.CharField(
        "key variable",
        max_length=100,
        blank=True,
        help_text="The name of the worker's environment variable that holds the key. Never the key itself.",
    )
    input_price = models.FloatField(
        null=True, blank=True, validators=_PRICE, help_text="US dollars for a million input tokens."
    )
    output_price = models.FloatField(
        null=True, blank=True, validators=_PRICE, help_text="US dollars for a million output tokens."
    )
    concurrency = models.PositiveSmallIntegerField(
        default=4, validators=[MinValueValidator(1), MaxValueValidator(256)], help_text="Calls at a time."
    )
    timeout = models.FloatField(
        default=300,
        validators=[MinValueValidator(0.1), MaxValueValidator(86_400)],
        help_text="Seconds for one call.",
    )

    adapter = models.CharField(max_length=1000, blank=True, help_text="A PEFT adapter's folder.")
    split_images = models.BooleanField(
        default=True, help_text="Off: a model that cuts an image into tiles sees one small copy instead."
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        try:
            address = Address(self.base_url, self.api_key_env)
        except InputError as error:
            raise ValidationError(str(error)) from None
        # One that has replies already may finish its runs, and its summary says what they are.
        if (
            self.reasoning_effort
            and address.ignores_reasoning_effort
            and not (self.pk and self.responses.exists())
        ):
            raise ValidationError(
                "This endpoint ignores a reasoning effort, so the replies would not show it. Give none."
            )
        if not f"{self.name}{self.model}{self.reasoning_effort}{self.adapter}".isprintable():
            raise ValidationError("An evaluator's name and settings must be printable text.")
        numbers = (self.input_price, self.output_price, self.timeout, self.temperature)
        if any(math.isnan(number or 0) for number in numbers):
            raise ValidationError("A price, a time-out or a temperature must be a number.")
        if (self.input_price is None) != (self.output_price is None):
            raise ValidationError("Give both prices, or neither.")
        if self.no_image and self.on_panel:
            raise ValidationError("A model that sees no images cannot be on the hard rule's panel.")
        if self.provider != self.Provider.LOCAL and (self.adapter or not self.split_images):
            raise ValidationError("An adapter and image splitting are settings of a local model.")
        if self.provider == self.Provider.LOCAL and (self.base_url or self.reasoning_effort):
            raise ValidationError("A local model has no base URL and no reasoning effort.")


class Scoring(models.TextChoices):
    READ = "read", "Find the answer that a reply commits to"
    STRICT = "strict", "Take only a reply that is an answer and nothing else"


class ResponseQuerySet(models.QuerySet["Response"]):
    def readings(self) -> Self:
        """Those that say something about a label: an answer was read, and the model saw the images."""
        blind = Evaluator.objects.filter(no_image=True)
        return self.filter(status=Status.SCORED).exclude(answer="").exclude(evaluator__in=blind)


class Response(models.Model):
    """One evaluator's reply to one instance. It is asked for again only if it failed, or was cut off."""

    BY_FILE, BY_JUDGE = "file", "judge"  # beside the two kinds of `Scoring`, what `scored_by` may hold
    KEPT_OPTIONS = 10

    evaluator = models.ForeignKey(Evaluator, models.PROTECT, related_name="responses")
    instance = models.ForeignKey(Instance, models.PROTECT, related_name="responses")
    status = models.CharField(max_length=12, choices=[(status.value, status.value) for status in Status])
    answer = models.TextField(blank=True)  # as parsed, where scored
    correct = models.BooleanField(default=False)  # by the recorded answer; reports apply corrections
    scored_by = models.CharField(max_length=10, blank=True)
    # The READER_VERSION that read the reply. 0 is strict scoring.
    reader_version = models.PositiveSmallIntegerField(default=READER_VERSION)
    verdict = models.BooleanField(null=True, blank=True)  # the right or wrong of the file that it came from

    reply = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)
    finish_reason = models.CharField(max_length=50, blank=True)
    error = models.TextField(blank=True)
    # The options as another tool showed them, lettered from A. A letter in the reply is then a position among these.
    shown_options = models.JSONField(default=list, blank=True)
    # A classifier's, by option: the KEPT_OPTIONS likeliest and the recorded answer. The likeliest is the `reply`.
    probabilities = models.JSONField(null=True, blank=True)
    # A hash of the image and the prompt, by which an equal instance of any dataset reuses the reply.
    request = models.CharField(max_length=64, blank=True, db_index=True)

    # The `max_tokens` and the temperature that it was asked with. Null where none was sent.
    token_limit = models.PositiveIntegerField(null=True, blank=True)
    temperature = models.FloatField(null=True, blank=True)
    # The provider refused an image for its size, so the model saw a smaller copy.
    shrunk = models.BooleanField(default=False)

    input_tokens = models.PositiveIntegerField(null=True, blank=True)
    output_tokens = models.PositiveIntegerField(null=True, blank=True)
    cost = models.FloatField(null=True, blank=True)  # US dollars
    created_at = models.DateTimeField(default=timezone.now)

    objects = ResponseQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["evaluator", "instance"], name="one_response_per_instance")
        ]
        # Reports read this alone, and never the rows with their long replies.
        indexes = [
            models.Index(fields=["evaluator", "status", "correct", "instance"], name="responses_by_outcome"),
            models.Index(fields=["reader_version", "instance"], name="responses_by_reader"),
        ]

    def __str__(self) -> str:
        return f"{self.evaluator} on {self.instance}"


class ResponsesChanged(models.Model):
    """When a dataset's responses last changed. Counting them to find that out would take too long."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.dataset} at {self.at}"

    @staticmethod
    def note(dataset_ids: Iterable[int]) -> None:
        """Whoever stores, scores or deletes responses calls this afterwards."""
        rows = [ResponsesChanged(dataset_id=pk) for pk in sorted(set(dataset_ids))]
        ResponsesChanged.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["dataset"], update_fields=["at"]
        )


class Judgement(models.Model):
    """What a judging model read in a reply that no rule could read. It is kept, so it is paid for once."""

    response = models.OneToOneField(Response, models.CASCADE, related_name="judgement")
    judge = models.ForeignKey(Evaluator, models.PROTECT, related_name="judgements")
    reply = models.TextField(blank=True)
    answer = models.TextField(blank=True)  # empty where the judge found none
    cost = models.FloatField(null=True, blank=True)  # US dollars
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.judge} on {self.response}"


class DatasetReport(Dataset):
    """A dataset as the admin's list of model reports shows it."""

    class Meta:
        proxy = True
        verbose_name = "model report"

    def get_absolute_url(self) -> str:
        return self.url_of(self.pk)

    @staticmethod
    def url_of(dataset_id: int) -> str:
        return reverse("admin:evaluations_datasetreport_change", args=[dataset_id])
