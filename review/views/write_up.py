"""The write-up's page and its download."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.downloads import download
from pixelproof.errors import InputError
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import latex_table, markdown_table
from review.api.write_up import NameOptions
from review.models import Study
from review.write_up.bundle import WriteUp
from review.write_up.methods import unreviewed_strata
from review.write_up.valid_share import DEFAULT_POINTS


@organiser_page
@require_safe
@one_moment()
def write_up(request: HttpRequest, slug: str, as_zip: bool = False) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    try:
        made = WriteUp(
            study,
            actor=request.user.get_username(),
            names=_asks_for_names(request),
            points=request.GET.get("precision") or DEFAULT_POINTS,
        )
    except InputError as error:
        messages.error(request, str(error))
        return redirect("review:write-up", slug)
    if as_zip:
        return download(made.filename, made.as_zip(), "application/zip")
    return render_in_admin(
        request,
        "review/organiser/write_up.html",
        title=study.title or study.slug,
        study=study,
        made=made,
        account=made.account,
        shares=made.estimates.items(),
        waiting=made.account.rulings.waiting,
        unreviewed_strata=unreviewed_strata(made.share),
        tables=[(table, latex_table(table), markdown_table(table)) for table in made.tables],
    )


def _asks_for_names(request: HttpRequest) -> bool:
    options = NameOptions(data=request.GET)
    if not options.is_valid():
        raise BadRequest("Give either names or pseudonyms, as true or false.")
    return bool(options.validated_data["names"])
