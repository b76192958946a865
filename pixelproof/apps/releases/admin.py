from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.html import format_html

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.entries import columns_left_out
from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import organiser_page
from pixelproof.apps.console.read_only import ReadOnlyAdmin
from pixelproof.apps.jobs.forms import job_page
from pixelproof.apps.releases import dashboard  # noqa: F401 - it registers itself
from pixelproof.apps.releases.models import Release
from pixelproof.formats.release.edition import Freeze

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


@hooks.on_page(Dataset)
def releases_panel(dataset: Dataset) -> hooks.Panel:
    context = {"dataset": dataset, "releases": dataset.releases.all()[:_MOST_SHOWN]}
    return hooks.Panel("Releases", "releases/releases.html", context)


@organiser_page
def release_form(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    columns = columns_left_out(dataset, named=())
    return job_page(
        request, Freeze, "releases/release.html", dataset=dataset, title=f"Release {dataset}", columns=columns
    )
