"""The pages of the label audit and of the suspects, for a dataset or as tabs of a study."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.stats.audit import rule
from review.audit.ranking import audit_page
from review.models import Study
from review.reports.progress import progress
from review.suspects.listing import EVIDENCE, Filters, look_at_suspects

_SUSPECTS_PER_PAGE = 25


@organiser_page
@require_safe
def of_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    return _page(request, dataset, "review/audit/dataset.html", title="Task audit")


@organiser_page
@require_safe
def of_study(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    return _page(
        request,
        study.dataset,
        "review/audit/study.html",
        title=study.title or slug,
        study=study,
        progress=progress(study),
    )


def _page(request: HttpRequest, dataset: Dataset, template: str, **context: Any) -> HttpResponse:
    found = audit_page(
        dataset=dataset,
        actor=request.user.get_username(),
        number=request.GET.get("page"),
        again=request.GET.get("again"),
    )
    examples = [pk for world in found.worlds for pk in world.examples]
    shown = Instance.objects.defer("scene", "extra").in_bulk(examples)
    return render_in_admin(
        request,
        template,
        body="review/audit/worlds.html",
        dataset=dataset,
        audit=found,
        counts=found.counts,
        page=found.page,
        worlds=[
            (world, [(shown[pk], given) for pk, given in world.examples.items()]) for world in found.worlds
        ],
        suspect_at=rule.SUSPECT_AT,
        confirmed_at=rule.CONFIRMED_AT,
        fewest_scenes=rule.FEWEST_SCENES,
        **context,
    )


class SuspectFilterForm(forms.Form):
    task = forms.ChoiceField(required=False)
    evidence = forms.ChoiceField(required=False, choices={"": "Any", **EVIDENCE})
    reviewed = forms.NullBooleanField(
        required=False, widget=forms.Select(choices=[("", "Either"), ("true", "Yes"), ("false", "Not yet")])
    )
    min_probability = forms.FloatField(
        label="Probability at least",
        required=False,
        min_value=0,
        max_value=1,
        widget=forms.NumberInput({"placeholder": "0.5"}),
    )

    def __init__(self, data: Any, *, tasks: list[str]) -> None:
        super().__init__(data, label_suffix="")
        self.fields["task"] = forms.ChoiceField(required=False, choices={"": "All"} | {t: t for t in tasks})

    def filters(self) -> Filters:
        return Filters(**{name: value for name, value in self.cleaned_data.items() if value is not None})


@organiser_page
@require_safe
def suspects_of_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    return _suspects_page(request, dataset, "review/audit/dataset.html", title="Suspect labels")


@organiser_page
@require_safe
def suspects_of_study(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    return _suspects_page(
        request,
        study.dataset,
        "review/audit/study.html",
        title=study.title or slug,
        study=study,
        progress=progress(study),
    )


def _suspects_page(request: HttpRequest, dataset: Dataset, template: str, **context: Any) -> HttpResponse:
    suspects = look_at_suspects(dataset=dataset, actor=request.user.get_username())
    form = SuspectFilterForm(request.GET, tasks=suspects.found.tasks)
    if not suspects.is_calibrated:
        del form.fields["min_probability"]
    places = suspects.ranked(form.filters()) if form.is_valid() else []
    page = Paginator(places, _SUSPECTS_PER_PAGE).get_page(request.GET.get("page"))
    listed = list(map(suspects.suspect, page))
    shown = Instance.objects.defer("scene", "extra").in_bulk([each.pk for each in listed])
    return render_in_admin(
        request,
        template,
        body="review/audit/suspects.html",
        dataset=dataset,
        form=form,
        page=page,
        rows=[(each, shown[each.pk]) for each in listed],
        is_calibrated=suspects.is_calibrated,
        models=suspects.models,
        caveat=suspects.caveat,
        reviewed=len(suspects.heard),
        **context,
    )
