"""The way into the admin: throttled, and leading an adjudicator to their work."""

from functools import partial
from ipaddress import IPv6Address, ip_address
from typing import Any

from axes.middleware import AxesMiddleware
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest
from django.shortcuts import redirect

from pixelproof.apps.console.access import may_adjudicate
from pixelproof.apps.console.site import Site


class GuardedSite(Site):
    @login_not_required
    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        # Around this one view, so that no other request pays for it.
        return AxesMiddleware(partial(super().login, extra_context=extra_context))(request)

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if not request.user.is_superuser and may_adjudicate(request.user) and not self.get_app_list(request):
            return redirect("review:adjudications")
        return super().index(request, extra_context)


def client_address(request: HttpRequest) -> str | None:
    """Whose failures are counted. Each proxy appends to X-Forwarded-For, and the client may invent the rest."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    for given in (hops[max(0, len(hops) - 1 - settings.PROXIES)], hops[-1]):
        try:
            address = ip_address(given.strip())
        except ValueError:
            continue
        if isinstance(address, IPv6Address):  # one subscriber holds a whole /64
            address = address.ipv4_mapped or IPv6Address(int(address) >> 64 << 64)
        return str(address)
    return None
