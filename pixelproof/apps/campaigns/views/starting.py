"""Starts a campaign from a form or a file, previews it, and changes one that has stopped."""

import json

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pixelproof.agents.spec import CampaignSpec
from pixelproof.apps.campaigns.forms import CampaignForm
from pixelproof.apps.campaigns.models import Loop
from pixelproof.apps.campaigns.services import briefing, running, setup
from pixelproof.apps.campaigns.services.profiles import spec_in, spec_of
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.uploads import as_path
from pixelproof.errors import ConflictError, InputError


@organiser_page
def start(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    loop = None if pk is None else get_object_or_404(Loop, pk=pk)
    if loop and loop.imported:
        raise Http404
    source = request.POST.get("source")
    form = CampaignForm(request.POST if source == "form" else None, settings=loop.settings if loop else {})
    preview, problem, settings = None, "", ""
    try:
        if spec := _spec(request, form, new=not loop):
            settings = json.dumps(spec.to_dict())
            # "Start as previewed" sends the form as it is now, and the settings as they were previewed.
            if request.POST.get("start") in ("", settings):
                return redirect(running.start(spec=spec).campaign)
            if "start" in request.POST:
                problem = (
                    "Nothing was started, as the form has changed since the preview. Here is the new one."
                )
            preview = briefing.preview(setup=setup.check(spec=spec), actor=request.user.get_username())
    except InputError as error:
        problem = str(error)
    return render_in_admin(
        request,
        "campaigns/start.html",
        title=f"Settings of {loop}" if loop else "Start a campaign",
        loop=loop,
        form=form,
        problem=problem,
        preview=preview,
        settings=settings,
        of_file=bool(preview) and source != "form",
    )


def _spec(request: HttpRequest, form: CampaignForm, *, new: bool) -> CampaignSpec | None:
    match request.POST.get("source"):
        case "file":
            with as_path(request.FILES.get("file")) as path:
                return spec_in(path, uploaded=True)
        case "preview":
            try:
                return spec_of(json.loads(request.POST.get("settings", "")))
            except (ValueError, RecursionError):
                raise InputError("The previewed settings were damaged on their way. Preview again.") from None
    if not form.is_valid():
        return None
    spec = form.spec()
    if new and Loop.objects.filter(campaign__name=spec.name).exists():
        raise ConflictError(f"There is already a campaign named {spec.name}. Resume it from its own page.")
    return spec
