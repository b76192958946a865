"""Who is an organiser, and the guard on their pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def is_organiser(user: Any) -> bool:
    return bool(user and user.is_active and user.is_staff and user.is_superuser)


def organiser_page(view: Callable[..., Any]) -> Callable[..., Any]:
    """Sends a stranger to the admin's login, refuses other staff, and forbids caching."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not is_organiser(request.user):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return admin.site.admin_view(guarded)


def render_in_admin(request: HttpRequest, template: str, *, title: str, **context: Any) -> HttpResponse:
    """Renders a template that extends console/page.html."""
    return render(request, template, admin.site.each_context(request) | {"title": title} | context)
