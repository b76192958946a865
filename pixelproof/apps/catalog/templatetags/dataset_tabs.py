"""`{% dataset_tabs as tabs %}` gives the tabs of the page's `dataset`. A study's page has tabs of its own."""

from django import template

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.tabs import Tab, tabs_of

register = template.Library()


@register.simple_tag(takes_context=True)
def dataset_tabs(context: template.Context) -> list[Tab]:
    dataset = context.get("dataset")
    is_its_page = isinstance(dataset, Dataset) and not context.get("study")
    return tabs_of(dataset, context["request"]) if dataset and is_its_page else []
