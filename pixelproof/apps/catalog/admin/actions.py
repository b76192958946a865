"""The actions on worlds. The buttons on a record's page post to its list, so they run the same code."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from pixelproof.apps.catalog.admin.base import CatalogAdmin
from pixelproof.apps.catalog.models import World
from pixelproof.apps.catalog.services.queueing import queue_for_each
from pixelproof.apps.catalog.world_params import (
    Generate,
    MeasurePattern,
    OnEachWorld,
    ReplayFresh,
    Rerender,
    Verify,
)
from pixelproof.apps.console.access import render_in_admin
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.apps.jobs.queue import submit
from pixelproof.engine.seeds import DEFAULT_SCENES
from pixelproof.errors import InputError


class WorldActionsAdmin(CatalogAdmin):
    actions = ["replay", "verify", "measure", "generate", "rerender"]
    worlds_by: str  # the field of World that holds this model's key

    @admin.action(description=f"Replay on {DEFAULT_SCENES} fresh scenes", permissions=["operate"])
    def replay(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, ReplayFresh(), chosen)

    @admin.action(description="Verify", permissions=["operate"])
    def verify(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, Verify(), chosen)

    @admin.action(description="Measure the pattern", permissions=["operate"])
    def measure(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, MeasurePattern(), chosen)

    @admin.action(description="Re-render stored instances", permissions=["operate"])
    def rerender(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
        return self._start(request, Rerender(), chosen)

    @admin.action(description="Generate a dataset", permissions=["operate"])
    def generate(self, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse:
        slugs = list(self._worlds(chosen).order_by("slug").values_list("slug", flat=True))
        form = ParamsForm(
            Generate, request.POST if "per_world" in request.POST else None, fixed={"worlds": slugs}
        )
        if form.is_valid():
            try:
                actor = request.user.get_username()
                return redirect(submit(form.params, actor=actor, form_url=reverse("generate")))
            except InputError as error:
                form.refuse(error)
        return render_in_admin(
            request,
            "catalog/generate.html",
            title="Generate a dataset",
            opts=self.opts,
            form=form,
            count=len(slugs),
            names=slugs[:20],
            selected=request.POST.getlist(ACTION_CHECKBOX_NAME),
            select_across=request.POST.get("select_across", "0"),
        )

    def _worlds(self, chosen: QuerySet[Any]) -> QuerySet[World]:
        return World.objects.filter(**{f"{self.worlds_by}__in": chosen.values("pk")})

    def _start(self, request: HttpRequest, params: OnEachWorld, chosen: QuerySet[Any]) -> HttpResponse | None:
        try:
            return redirect(queue_for_each(params, self._worlds(chosen)))
        except InputError as error:
            self.message_user(request, str(error), messages.ERROR)
            return None
