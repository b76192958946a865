"""Who is an organiser or an adjudicator, the guards on their pages, and the links that they hand to others."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

ORGANISER = "organiser"
ADJUDICATOR = "adjudicator"  # also the name of their group


def is_organiser(user: Any) -> bool:
    return bool(user and user.is_active and user.is_staff and user.is_superuser)


def may_adjudicate(user: Any) -> bool:
    staff = bool(user and user.is_active and user.is_staff)
    return staff and bool(user.is_superuser or user.groups.filter(name=ADJUDICATOR).exists())


def organiser_page(view: Callable[..., Any]) -> Callable[..., Any]:
    return _page(view, is_organiser)


def adjudicator_page(view: Callable[..., Any]) -> Callable[..., Any]:
    return _page(view, may_adjudicate)


def _page(view: Callable[..., Any], admits: Callable[[Any], bool]) -> Callable[..., Any]:
    """Sends a stranger to the admin's login, refuses other staff, and forbids caching."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not admits(request.user):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return admin.site.admin_view(guarded)


def render_in_admin(request: HttpRequest, template: str, *, title: str, **context: Any) -> HttpResponse:
    """Renders a template that extends console/page.html."""
    return render(request, template, admin.site.each_context(request) | {"title": title} | context)


def public_link(request: Any, path: str = "") -> str:
    """At the configured address if there is one: an organiser may be browsing by one that others cannot reach."""
    return f"{settings.CONFIGURED_URL or f'{request.scheme}://{request.get_host()}'}{path}"
