"""The page that brings ratings from elsewhere into a study."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.jobs.forms import ParamsForm
from pixelproof.apps.jobs.uploads import fetched
from pixelproof.errors import InputError
from pixelproof.formats.ratings.params import ReadRatings
from review.models import Study
from review.services import outside_ratings


@organiser_page
def import_ratings(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    form = ParamsForm(ReadRatings, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        try:
            with fetched(form.params) as params:
                done = outside_ratings.import_file(
                    study=study, params=params, actor=request.user.get_username()
                )
        except InputError as error:
            form.refuse(error)
        else:
            messages.success(request, str(done))
            return redirect(study)
    title = f"Import ratings into {study.title or study.slug}"
    return render_in_admin(
        request, "review/organiser/ratings.html", form=form, study=study, title=title, button="Import"
    )
