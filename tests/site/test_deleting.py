from django.contrib import admin
from django.db.models import PROTECT
from django.urls import reverse

from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.operations.backup import schema
from review.models import LogEntry, Reserve, Verdict
from tests.site.visiting import logged_in, undone

# Permissions and API tokens can be given again, and a campaign keeps its own copy of its profile.
EXPENDABLE = {
    "campaigns_profile",
    "auth_group",
    "auth_group_permissions",
    "auth_user_groups",
    "authtoken_token",
}


def test_nothing_in_the_admin_deletes_more_than_permissions_and_unused_evaluators(filled):
    organiser, tables, lost = logged_in("organiser"), schema.models_at(schema.applied()), set()
    unused = Evaluator.objects.create(name="unused", model="unused")

    def rows():
        return {
            (table, pk)
            for table, model in tables.items()
            for pk in model.objects.values_list("pk", flat=True)
        }

    def attempt(path, **form):
        with undone():
            if organiser.post(path, {"post": "yes", **form}).status_code != 403:
                lost.update(before - rows())

    before = rows()
    for model, page in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        keys = [each.pk for each in model.objects.all()]
        assert keys, f"tests/stored/fill.py makes no {model._meta.label}."
        for key in (keys[0], keys[-1], *([unused.pk] if model is Evaluator else [])):
            attempt(reverse(f"{name}_delete", args=[key]))
        for action in ("delete_selected", *(page.actions or ())):
            attempt(reverse(f"{name}_changelist"), action=action, _selected_action=keys)
    assert {(table, pk) for table, pk in lost if table not in EXPENDABLE} == {
        ("evaluations_evaluator", unused.pk)
    }


def test_every_row_that_a_review_leads_to_is_protected_from_code_too():
    reached, links = [Verdict, LogEntry, Reserve], []
    for model in reached:
        for field in model._meta.concrete_fields:
            if field.is_relation:
                links.append(field)
                reached += [field.related_model] if field.related_model not in reached else []
    assert {"Campaign", "WorldVersion", "StoredImage"} <= {model.__name__ for model in reached}
    assert [str(link) for link in links if link.remote_field.on_delete is not PROTECT] == []
