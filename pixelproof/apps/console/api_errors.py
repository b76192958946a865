"""Turns the services' errors into API replies."""

from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from pixelproof.errors import ConflictError, InputError
from pixelproof.params import Interface, ParameterError, spell


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        detail = spell(str(error), Interface.API)
        by_key = {error.parameter: [detail]} if isinstance(error, ParameterError) else {}
        return Response({"detail": detail, **by_key}, status=409 if isinstance(error, ConflictError) else 400)
    if isinstance(error, RecursionError):
        return Response({"detail": "The JSON is nested too deeply."}, status=400)
    return exception_handler(error, context)
