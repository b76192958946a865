"""The label audit's page, for a dataset or as a tab of a study."""

from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.stats.audit import rule
from review.audit.auditing import audit_dataset
from review.models import Study

PER_PAGE = 25


@organiser_page
@require_safe
def of_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    return _page(request, dataset, "review/audit/dataset.html", title="Label audit")


@organiser_page
@require_safe
def of_study(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    return _page(request, study.dataset, "review/audit/study.html", title=study.title or slug, study=study)


def _page(request: HttpRequest, dataset: Dataset, template: str, **context: Any) -> HttpResponse:
    worlds = audit_dataset(dataset=dataset, actor=request.user.get_username())
    page = Paginator(worlds, PER_PAGE).get_page(request.GET.get("page"))
    shown = Instance.objects.defer("scene", "extra").in_bulk([pk for world in page for pk in world.examples])
    return render_in_admin(
        request,
        template,
        dataset=dataset,
        counts=Counter(world.status.value for world in worlds),
        page=page,
        worlds=[(world, [(shown[pk], given) for pk, given in world.examples.items()]) for world in page],
        suspect_at=rule.SUSPECT_AT,
        confirmed_at=rule.CONFIRMED_AT,
        fewest_scenes=rule.FEWEST_SCENES,
        **context,
    )
