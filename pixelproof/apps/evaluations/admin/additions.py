"""What evaluation adds to the catalogue's pages, and to the admin's first page."""

from collections.abc import Iterator

from django.urls import reverse

from pixelproof.apps.catalog.models import Campaign, Dataset, Instance, World
from pixelproof.apps.console.dashboard import Action, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import Link, Panel, adds_to, on_page
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services.consensus import responses_by_model
from pixelproof.apps.evaluations.services.hardness import default_panel, hardness_of_versions
from pixelproof.apps.evaluations.services.scored_instances import scored_instances


@on_page(Dataset)
def models(dataset: Dataset) -> Panel:
    return Panel(
        "Models", "evaluations/models.html", {"dataset": dataset, "models": responses_by_model(dataset)}
    )


@on_page(Campaign)
def evaluate_campaign(campaign: Campaign) -> Link:
    return Link("Evaluate models", reverse("evaluate", query={"campaign": campaign.pk}))


@on_page(World)
def evaluate_world(world: World) -> Link:
    return Link("Evaluate models", reverse("evaluate", query={"worlds": world.slug}))


@on_page(World)
def hard_rule(world: World) -> Panel | None:
    version = world.current_id
    fixed = Dataset.objects.filter(name=Dataset.FIXED).first()
    answered = Response.objects.filter(instance__version=version).values_list("instance__dataset", flat=True)
    if not (version and fixed and fixed.pk in answered.distinct()):
        return None
    panel = default_panel()
    hardness = hardness_of_versions(version_ids=[version], panel=panel)[version]
    context = {
        "hardness": hardness,
        "members": list(zip(panel, hardness.wrong, strict=True)),
        "version": version,
        "dataset": fixed.pk,
    }
    return Panel("The hard rule", "evaluations/hard_rule.html", context)


@on_page(Instance)
def replies(instance: Instance) -> Panel | None:
    responses = instance.responses.select_related("evaluator", "judgement__judge").order_by("evaluator__name")
    if not responses:
        return None
    (item,) = scored_instances(instance.dataset, Instance.objects.filter(pk=instance.pk))
    rows = [(each, item.label.accepts(each.answer, as_recorded=each.correct)) for each in responses]
    return Panel("The models' replies", "evaluations/replies.html", {"replies": rows, "item": item})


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
