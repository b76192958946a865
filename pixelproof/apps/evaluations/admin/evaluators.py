from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from pixelproof.apps.console.access import is_organiser
from pixelproof.apps.console.guard import GuardedAdmin
from pixelproof.apps.evaluations.models import Evaluator, Judgement, Response
from pixelproof.apps.evaluations.params import ScoreAgain
from pixelproof.apps.evaluations.services.evaluators import has_replies, was_cut_off
from pixelproof.apps.jobs.queue import submit


@admin.register(Evaluator)
class EvaluatorAdmin(GuardedAdmin):
    list_display = ["name", "model", "provider", "reasoning_effort", "tier", "on_panel", "replies", "spent"]
    list_filter = ["tier", "provider"]
    search_fields = ["name", "model"]
    show_facets = admin.ShowFacets.NEVER
    actions = ["evaluate", "score_again"]
    fieldsets = [
        (None, {"fields": ["name", "provider", "model", "tier", "on_panel"]}),
        (
            "Asking",
            {"fields": ["prompt", "temperature", "reasoning_effort", "max_tokens", "timeout", "no_image"]},
        ),
        ("Endpoint", {"fields": ["base_url", "api_key_env", "input_price", "output_price", "concurrency"]}),
        ("Local model", {"fields": ["adapter", "split_images"]}),
    ]

    # An evaluator says where the worker sends its keys, so no lesser permission may change one.
    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_organiser(request.user)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_organiser(request.user)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        if not (obj and has_replies(obj)):
            return ()
        return tuple(name for name in Evaluator.IDENTITY if name != "max_tokens" or not was_cut_off(obj))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Evaluator]:
        # Unlike a join, subqueries are not run again to count the list's rows.
        own = Response.objects.filter(evaluator=OuterRef("pk")).values("evaluator")
        stored, cost = (Subquery(own.annotate(sum=each).values("sum")) for each in (Count("*"), Sum("cost")))
        judged = Judgement.objects.filter(judge=OuterRef("pk")).values("judge")
        judging = Subquery(judged.annotate(sum=Sum("cost")).values("sum"))
        return Evaluator.objects.annotate(stored=Coalesce(stored, 0), cost=cost, judging=judging)

    @admin.display(description="responses", ordering="stored")
    def replies(self, evaluator: Any) -> str:
        url = f"{reverse('admin:evaluations_response_changelist')}?evaluator__id__exact={evaluator.pk}"
        return format_html('<a href="{}">{}</a>', url, f"{evaluator.stored:,}")

    @admin.display(ordering="cost")
    def spent(self, evaluator: Any) -> str:
        costs = [cost for cost in (evaluator.cost, evaluator.judging) if cost is not None]
        return f"${sum(costs):,.2f}" if costs else ""

    @admin.action(
        description="Evaluate a dataset or worlds with the chosen evaluators", permissions=["change"]
    )
    def evaluate(self, request: HttpRequest, evaluators: QuerySet[Evaluator]) -> HttpResponse:
        return redirect(reverse("evaluate", query={"evaluators": [each.pk for each in evaluators]}))

    @admin.action(description="Score the chosen evaluators' stored replies again", permissions=["change"])
    def score_again(self, request: HttpRequest, evaluators: QuerySet[Evaluator]) -> HttpResponse:
        return redirect(submit(ScoreAgain(evaluators=tuple(each.name for each in evaluators))))
