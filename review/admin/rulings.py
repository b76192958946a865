"""The ways from the catalogue's pages to the adjudicator's."""

from django.urls import reverse

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.console import hooks


@hooks.on_page(Instance)
def rule_on_it(instance: Instance) -> hooks.Link:
    return hooks.Link("Rule on it", reverse("review:rule-instance", args=[instance.pk]))
