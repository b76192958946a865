from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from pixelproof.agents.profiles import all_profiles
from pixelproof.apps.campaigns.models import Profile
from pixelproof.apps.console.guard import GuardedAdmin


@admin.register(Profile)
class ProfileAdmin(GuardedAdmin):
    list_display = ["slug", "title"]
    search_fields = ["slug", "title"]
    change_list_template = "campaigns/profiles.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Profiles", "built_in": all_profiles()})
