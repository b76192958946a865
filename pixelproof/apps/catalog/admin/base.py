"""What the catalogue's admin pages share."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from pixelproof.apps.console import hooks
from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.console.read_only import ReadOnlyAdmin


class CatalogAdmin(ReadOnlyAdmin):
    """A list, and for each record a page drawn from templates/catalog/MODEL.html and `page_context`."""

    change_list_template = "catalog/list.html"
    list_per_page = 50
    # Relations that other pages filter this list by. They have too many values for the sidebar.
    linked_by: tuple[str, ...] = ()

    def page_context(self, request: HttpRequest, record: Any) -> dict[str, Any]:
        return {}

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        return lookup in self.linked_by or super().lookup_allowed(lookup, value, request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        links = hooks.list_links(request, self.model)
        return super().changelist_view(request, {"links": links})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        record = self.viewable(request, object_id)
        context = {
            "title": str(record),
            "opts": self.opts,
            str(self.opts.model_name): record,
            "may_operate": self.has_operate_permission(request),
            **hooks.page_context(request, record),
            **self.page_context(request, record),
        }
        return render_in_admin(request, f"catalog/{self.opts.model_name}.html", **context)


def list_url(model: type[Model], **filters: object) -> str:
    return f"{reverse(f'admin:catalog_{model._meta.model_name}_changelist')}?{urlencode(filters)}"


def gallery_url(dataset_id: int, **filters: Any) -> str:
    return reverse("review:gallery", args=[dataset_id], query=filters)


def link(url: str, text: object, *, note: str = "") -> str:
    if note:
        return format_html(
            '<a href="{}"><strong>{}</strong></a><br>{}', url, text, Truncator(note).chars(100)
        )
    return format_html('<a href="{}">{}</a>', url, text)


def outcome(passed: bool | None) -> str:
    return render_to_string("catalog/outcome.html", {"passed": passed})


def thumbnail(sha256: str | None) -> str:
    if not sha256:
        return ""
    return format_html(
        '<img class="thumb" src="{}" alt="" loading="lazy">', reverse("thumbnail", args=[sha256])
    )
