"""The models' stage on the admin's first page."""

from collections.abc import Iterator

from django.urls import reverse

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.console.dashboard import Action, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.apps.evaluations.models import Evaluator, Response


@adds_to("models")
def model_answers() -> Iterator[Part]:
    evaluators, responses = Evaluator.objects.count(), Response.objects.count()
    yield Figure(evaluators, "evaluators", reverse("admin:evaluations_evaluator_changelist"))
    yield Figure(responses, "responses", reverse("admin:evaluations_response_changelist"))
    start = (
        Action("Evaluate models", reverse("evaluate"))
        if evaluators
        else Action("Add an evaluator", reverse("admin:evaluations_evaluator_add"))
    )
    yield start
    if responses:
        yield Action("Read the reports", reverse("admin:evaluations_datasetreport_changelist"))
    elif Instance.objects.exists():
        yield Advice("Ask models too: their errors tell reviewers where to look.", start, Urgency.OPTIONAL)
