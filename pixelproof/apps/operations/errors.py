"""What a visitor gets when a request fails."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.log import log_response

from pixelproof.infrastructure.outages import outage

RETRY_SECONDS = 10


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler500. It must not need the database."""
    if cause := outage(error := sys.exception()):
        response = refusal(
            request, f"{cause} What was saved before is safe. Try again in a moment.", status=503
        )
        response["Retry-After"] = RETRY_SECONDS
        # One line, in place of a long traceback for every request on a disk that may be full.
        detail = str(error).partition("\n")[0]
        log_response("%s %s: %s", cause, request.path, detail, response=response, request=request)
        return response
    return refusal(
        request, "PixelProof has met a fault of its own. The server's log has the details.", status=500
    )


def refusal(request: HttpRequest, message: str, *, status: int) -> HttpResponse:
    headers = {"Cache-Control": "no-store"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status, headers=headers)
    page = render_to_string("review/refusal.html", {"message": message})
    return HttpResponse(page, status=status, headers=headers)
