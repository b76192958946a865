"""Images for organisers and adjudicators. Reviewers get theirs through their assignments."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control

from pixelproof.apps.catalog.models import StoredImage
from pixelproof.apps.catalog.services import images
from pixelproof.apps.console.access import may_adjudicate


@cache_control(private=True, max_age=3600)
def image(request: HttpRequest, sha256: str, thumbnail: bool = False) -> HttpResponse:
    # A hash cannot be guessed, and an adjudicator is told only those of a study's instances.
    if not (request.user.has_perm("catalog.view_instance") or may_adjudicate(request.user)):
        raise PermissionDenied
    stored = get_object_or_404(StoredImage, pk=sha256)
    if thumbnail:
        return HttpResponse(images.thumbnail_bytes(stored), content_type="image/png")
    return HttpResponse(images.shown_bytes(stored), content_type=stored.shown_type)
