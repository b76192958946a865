from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.console import hooks
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.releases import dashboard  # noqa: F401 - it registers itself
from pixelproof.apps.releases.models import Edit, Release

_MOST_SHOWN = 24


@admin.register(Release)
class ReleaseAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "instances", "excluded", "corrected", "created_at", "files"]
    list_select_related = ["dataset"]
    view_on_site = False
    search_fields = ["dataset__name", "version"]
    fields = ["dataset", "version", "files", "instances", "excluded", "corrected", "sha256", "created_at"]

    def files(self, release: Release) -> str:
        return format_html('<a href="{}">Download the zip</a>', release.download_url)


@admin.register(Edit)
class EditAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "status", "cost", "error", "created_at"]
    list_filter = ["status"]
    search_fields = ["model"]


@hooks.on_page(Dataset)
def restyle_link(dataset: Dataset) -> hooks.Link:
    return hooks.Link("Restyle", reverse("restyle", args=[dataset.pk]))


@hooks.on_page(Dataset)
def releases_panel(dataset: Dataset) -> hooks.Panel:
    context = {"dataset": dataset, "releases": dataset.releases.all()[:_MOST_SHOWN]}
    return hooks.Panel("Releases", "releases/releases.html", context)


@hooks.on_page(Instance)
def restyled_panel(instance: Instance) -> hooks.Panel | None:
    restyled = list(instance.restyled.select_related("dataset").order_by("-pk")[:_MOST_SHOWN])
    return hooks.Panel("Restyled", "releases/restyled.html", {"restyled": restyled}) if restyled else None
