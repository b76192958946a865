"""The actions on worlds. The buttons on a record's page post to its list, so they run the same code."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pixelproof.apps.catalog.admin.base import CatalogAdmin
from pixelproof.apps.catalog.forms import DatasetNameForm
from pixelproof.apps.catalog.models import World
from pixelproof.apps.catalog.services import queueing
from pixelproof.apps.catalog.services.datasets import check_not_imported
from pixelproof.apps.catalog.services.generation import PURPOSES
from pixelproof.apps.catalog.services.worlds import MAX_DIFFICULTY
from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.jobs.models import Job
from pixelproof.engine.replay import DEFAULT_SCENES
from pixelproof.engine.seeds import MAX_SCENES, MAX_SEED
from pixelproof.errors import InputError


class GenerateForm(DatasetNameForm):
    name = forms.CharField(label="Dataset", max_length=200, help_text="A new name, or a dataset to extend.")
    per_world = forms.IntegerField(
        label="Scenes per world",
        initial=20,
        min_value=1,
        max_value=MAX_SCENES,
        help_text="Each scene gives an instance for each of its world's prompt families.",
    )
    purpose = forms.ChoiceField(
        choices=[(purpose, purpose.capitalize()) for purpose in PURPOSES],
        help_text="Each purpose has seeds of its own, so no scene serves two.",
    )
    seed = forms.IntegerField(
        initial=0, min_value=0, max_value=MAX_SEED, help_text="The same seed gives the same scenes."
    )
    difficulty = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_DIFFICULTY,
        help_text="Leave it empty for each world's own.",
    )

    def check_addable(self, name: str) -> None:
        check_not_imported(name)


class WorldActionsAdmin(CatalogAdmin):
    actions = ["replay", "verify", "measure", "generate", "rerender"]
    worlds_by: str  # the field of World that holds this model's key

    @admin.action(description=f"Replay on {DEFAULT_SCENES} fresh scenes", permissions=["operate"])
    def replay(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, queueing.queue_replay, chosen)

    @admin.action(description="Verify", permissions=["operate"])
    def verify(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, queueing.queue_verify, chosen)

    @admin.action(description="Measure the pattern", permissions=["operate"])
    def measure(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, queueing.queue_pattern, chosen)

    @admin.action(description="Re-render stored instances", permissions=["operate"])
    def rerender(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, queueing.queue_rerender, chosen)

    @admin.action(description="Generate a dataset", permissions=["operate"])
    def generate(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse:
        worlds = self._worlds(chosen)
        form = GenerateForm(request.POST if "per_world" in request.POST else None)
        if form.is_valid():
            try:
                return redirect(queueing.queue_generate(worlds=worlds, **form.cleaned_data))
            except InputError as error:
                form.add_error(None, str(error))
        return render_in_admin(
            request,
            "catalog/generate.html",
            title="Generate a dataset",
            opts=self.opts,
            form=form,
            count=worlds.count(),
            names=worlds.values_list("slug", flat=True)[:20],
            selected=request.POST.getlist(ACTION_CHECKBOX_NAME),
            select_across=request.POST.get("select_across", "0"),
        )

    def _worlds(self, chosen: QuerySet[Any]) -> QuerySet[World]:
        return World.objects.filter(**{f"{self.worlds_by}__in": chosen.values("pk")})

    def _start(
        self, request: HttpRequest, queue: Callable[..., Job], chosen: QuerySet[Any]
    ) -> HttpResponse | None:
        try:
            return redirect(queue(worlds=self._worlds(chosen)))
        except InputError as error:
            self.message_user(request, str(error), messages.ERROR)
            return None
