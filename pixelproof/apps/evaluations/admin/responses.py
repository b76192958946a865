from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.text import Truncator

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import outside_hidden
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.console.templatetags.maths import typeset
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.scored_instances import flipped, ruled_instances, scored_by_id
from pixelproof.vlm.replies import Status

_DATASET = "instance__dataset__id__exact"


class _ResultFilter(admin.SimpleListFilter):
    """By the final labels, as reports count."""

    title, parameter_name = "result", "result"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("right", "right"), ("wrong", "wrong"), ("left-out", "left out of scores")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Response]) -> QuerySet[Response]:
        if not self.value():
            return queryset
        chosen = request.GET.get(_DATASET, "")
        datasets = Dataset.objects.filter(pk=chosen) if chosen.isdecimal() else Dataset.objects.all()
        ruled = {pk: item for dataset in datasets for pk, item in ruled_instances(dataset).items()}
        left_out = [pk for pk, item in ruled.items() if item.label.left_out]
        if self.value() == "left-out":
            return queryset.filter(instance__in=left_out)
        wanted = self.value() == "right"
        turned = [row.pk for row in flipped(ruled, queryset)]
        result = (Q(correct=wanted) & ~Q(pk__in=turned)) | Q(correct=not wanted, pk__in=turned)
        return queryset.filter(result, status=Status.SCORED).exclude(instance__in=left_out)


@admin.register(Response)
class ResponseAdmin(ReadOnlyAdmin):
    class Media:
        css = {"all": ["pixelproof/evaluations.css"]}

    list_display = ["instance", "evaluator", "result", "read_as", "final_answer", "said"]
    list_filter = [_ResultFilter, "status", "evaluator", "instance__dataset"]
    search_fields = ["instance__key", "instance__task"]
    search_help_text = "Searches the instance's id, and its task."
    ordering = ["pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Response]:
        rows = outside_hidden(Response.objects.select_related("instance", "evaluator"), "instance__dataset")
        return rows.defer("reasoning", "instance__scene", "instance__extra")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        linked = lookup in ("instance__task", "instance__version")
        return linked or super().lookup_allowed(lookup, value, request)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Gives each shown response the final label of its instance."""
        listed = super().get_changelist_instance(request)
        items = scored_by_id([response.instance for response in listed.result_list])
        for response in listed.result_list:
            response.item = items[response.instance_id]
        return listed

    def result(self, response: Any) -> str:
        right = response.item.label.accepts(response.answer, as_recorded=response.correct)
        return render_to_string(
            "evaluations/result.html", {"response": response, "right": right, "label": response.item.label}
        )

    @admin.display(description="its answer", ordering="answer")
    def read_as(self, response: Response) -> str:
        return typeset(Truncator(response.answer).chars(200))

    def final_answer(self, response: Any) -> str:
        label = response.item.label
        shown = typeset(Truncator(label.answer).chars(200))
        if label.answer == label.recorded.answer:
            return shown
        return format_html(
            "{} <small>was {}</small>", shown, typeset(Truncator(label.recorded.answer).chars(200))
        )

    def recorded_answer(self, response: Response) -> str:
        return response.instance.answer

    @admin.display(description="reply or error")
    def said(self, response: Response) -> str:
        return Truncator((response.reply or response.error)[:200]).chars(100)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """The instance's page has the image, and every model's reply."""
        return redirect(self.viewable(request, object_id).instance)
