"""The catalogue's pages that belong to no record."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control

from pixelproof.apps.catalog.models import StoredImage
from pixelproof.apps.catalog.services import images
from pixelproof.apps.catalog.services.overview import campaigns_overview
from pixelproof.apps.catalog.services.worlds import TEACHING
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.console.access import may_adjudicate, organiser_page, render_in_admin
from pixelproof.apps.jobs.forms import job_page


@cache_control(private=True, max_age=24 * 3600)
def image(request: HttpRequest, sha256: str, thumbnail: bool = False) -> HttpResponse:
    """For organisers and adjudicators. Reviewers get theirs through their assignments."""
    if not (request.user.has_perm("catalog.view_instance") or may_adjudicate(request.user)):
        raise PermissionDenied
    stored = get_object_or_404(StoredImage, pk=sha256)
    if thumbnail:
        return HttpResponse(images.thumbnail_bytes(stored), content_type="image/webp")
    return HttpResponse(images.shown_bytes(stored), content_type=stored.shown_type)


@organiser_page
def choose_worlds(request: HttpRequest) -> HttpResponse:
    """The first step of generating a dataset. The campaigns' action of that name is the second."""
    if "job" in request.GET:  # back from a job, whose worlds are known
        return job_page(request, Generate, title="Generate a dataset", button="Generate")
    campaigns = campaigns_overview().filter(size__gt=0).exclude(name=TEACHING)
    return render_in_admin(
        request, "catalog/choose_worlds.html", title="Generate a dataset", campaigns=campaigns
    )
