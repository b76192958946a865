"""The proof of a gallery's example, for the viewer on a world's page."""

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404

from pixelproof.apps.catalog.models import Example
from pixelproof.apps.catalog.services.proofs import proof_of_example
from pixelproof.apps.console.access import organiser_page


@organiser_page
def example_proof(request: HttpRequest, pk: int) -> JsonResponse:
    return JsonResponse({"marks": proof_of_example(get_object_or_404(Example, pk=pk))})
