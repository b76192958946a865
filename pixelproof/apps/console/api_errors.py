"""Turns the services' errors into API replies."""

from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from pixelproof.errors import ConflictError, InputError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=409 if isinstance(error, ConflictError) else 400)
    if isinstance(error, RecursionError):
        return Response({"detail": "The JSON is nested too deeply."}, status=400)
    return exception_handler(error, context)
