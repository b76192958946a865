"""The form that queues a release."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.releases.forms import ReleaseForm
from pixelproof.apps.releases.services import queueing
from pixelproof.errors import InputError
from pixelproof.formats.release.facts import Edition


@organiser_page
def release(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    form = ReleaseForm(request.POST or None, label_suffix="")
    if form.is_valid():
        try:
            edition, actor = Edition(**form.cleaned_data), request.user.get_username()
            return redirect(queueing.queue_release(dataset=dataset, edition=edition, actor=actor))
        except InputError as error:
            form.add_error(None, str(error))
    return render_in_admin(
        request, "releases/release.html", title=f"Release {dataset}", form=form, dataset=dataset
    )
