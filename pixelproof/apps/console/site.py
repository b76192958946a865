"""The admin site."""

from typing import Any

from django.contrib.admin import AdminSite
from django.http import HttpRequest

from pixelproof.apps.console.dashboard import STAGES, dashboard_for
from pixelproof.apps.console.guard import once

_HOUSEKEEPING = "housekeeping"
# The lists of each stage, in order. An app's name stands for all its lists that are not named.
_LISTS = {
    "instances": ("catalog.Dataset", "releases.Edit", "catalog"),
    "models": ("evaluations.Evaluator", "evaluations.Response", "evaluations"),
    "review": ("review.Study", "review"),
    "releases": ("releases",),
    "training": ("finetunes",),
    "worlds": ("catalog.World", "catalog.CheckRun", "catalog.Replay"),
    "campaigns": ("catalog.Campaign", "campaigns"),
    _HOUSEKEEPING: ("jobs", "auth.User", "auth", "authtoken", ""),
}
_PLACES = {
    name: (place, stage) for place, (stage, name) in enumerate((s, n) for s in _LISTS for n in _LISTS[s])
}


class Site(AdminSite):
    site_header = site_title = "PixelProof"
    index_title = "Overview"
    index_template = "console/dashboard.html"
    site_url = None

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(once(view), cacheable)

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().index(request, {"dashboard": dashboard_for(request.user), **(extra_context or {})})

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """By the dashboard's stages, in place of the apps and the alphabet."""
        apps = super().get_app_list(request, app_label)
        if app_label:
            return apps
        stages: dict[str, list[Any]] = {}
        for model in sorted((model for app in apps for model in app["models"]), key=_place):
            stages.setdefault(_place(model)[1], []).append(model)
        return [
            {
                "name": STAGES[stage][0] if stage in STAGES else stage.capitalize(),
                "app_label": stage,
                "app_url": models[0]["admin_url"],
                "models": models,
            }
            for stage, models in stages.items()
        ]


def _place(entry: dict[str, Any]) -> tuple[int, str]:
    options = entry["model"]._meta
    return _PLACES.get(options.label) or _PLACES.get(options.app_label) or _PLACES[""]
