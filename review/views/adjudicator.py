"""What an adjudicator needs around the cases, as the admin and the catalogue are closed to them."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from pixelproof.apps.catalog.masks import mask_fragment
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import outside_hidden
from pixelproof.apps.catalog.services.labels import defective
from pixelproof.apps.catalog.services.proofs import proof_of
from pixelproof.apps.console.access import adjudicator_page, render_in_admin
from review.adjudication.queue import contested
from review.models import Study
from review.views.adjudication import PAGE_SIZE, study_and_instance


@adjudicator_page
@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    page = Paginator(Study.objects.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    waiting = defective(outside_hidden(Instance.current.all())).select_related("dataset").order_by("pk")
    updated = Dataset.objects.filter(versions__number=2)
    return render_in_admin(
        request,
        "review/adjudication/studies.html",
        title="Adjudication",
        page=page,
        defective=waiting[:PAGE_SIZE],
        defects=waiting.count(),
        contested=[(each, case) for each in updated for case in contested(each)][:PAGE_SIZE],
    )


@adjudicator_page
def mask(request: HttpRequest, slug: str | None, pk: int) -> HttpResponse:
    _, instance = study_and_instance(slug, pk)
    drawn = instance.draft or instance  # a restyled instance has no programs of its own
    if drawn.version_id is None:
        raise Http404
    return mask_fragment(request, drawn)


@adjudicator_page
@require_safe
def proof(request: HttpRequest, slug: str | None, pk: int) -> JsonResponse:
    """Whatever a study has set for its reviewers."""
    marks = proof_of(study_and_instance(slug, pk)[1])
    return JsonResponse({"marks": marks} if marks else {"detail": "There is no proof for this instance."})
