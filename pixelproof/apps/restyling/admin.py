from django.contrib import admin

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.console import hooks
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.restyling.models import Edit

_MOST_SHOWN = 24


@admin.register(Edit)
class EditAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "status", "cost", "error", "created_at"]
    list_filter = ["status"]
    search_fields = ["model"]


@hooks.on_page(Instance)
def restyled_panel(instance: Instance) -> hooks.Panel | None:
    restyled = list(instance.restyled.select_related("dataset").order_by("-pk")[:_MOST_SHOWN])
    return hooks.Panel("Restyled", "restyling/restyled.html", {"restyled": restyled}) if restyled else None
