"""The admin site."""

from typing import Any

from django.contrib.admin import AdminSite
from django.http import HttpRequest

_LAST = ("jobs", "auth", "authtoken")


class Site(AdminSite):
    site_header = site_title = "PixelProof"
    index_title = "Overview"
    site_url = None

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """Reviewing first and housekeeping last, in place of the alphabet."""
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda model: model["object_name"] != "Study")
        return sorted(apps, key=lambda app: (app["app_label"] != "review", app["app_label"] in _LAST))
