"""The label audit's page, for a dataset or as a tab of a study."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.stats.audit import rule
from review.audit.ranking import audit_page
from review.models import Study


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
