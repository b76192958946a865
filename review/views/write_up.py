"""The pages of the write-up and of the accuracy table, and their downloads."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.console.access import organiser_page, render_in_admin
from pixelproof.apps.console.downloads import download
from pixelproof.apps.evaluations.services.leaderboard import offered_groupings
from pixelproof.errors import InputError
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import latex_table, markdown_table
from review.api.write_up import NameOptions, table_download
from review.models import Study
from review.write_up.accuracy_table import FILE_TYPES, AccuracyTable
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


@organiser_page
@require_safe
@one_moment()
def accuracy_table(request: HttpRequest, pk: int) -> HttpResponse:
    dataset, by = get_object_or_404(Dataset, pk=pk), request.GET.get("by") or "task"
    try:
        made = AccuracyTable(dataset, actor=request.user.get_username(), by=by)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(dataset if by == "task" else request.path)
    if (suffix := request.GET.get("file", "")) in FILE_TYPES:
        return table_download(made, suffix)
    table = made.printed()
    return render_in_admin(
        request,
        "review/organiser/accuracy_table.html",
        title="Accuracy of people and models",
        dataset=dataset,
        by=by,
        groupings=dict.fromkeys(
            ["task", *(each for each in offered_groupings(dataset) if each != "world"), by]
        ),
        note=made.note,
        table=table,
        latex=made.as_latex(),
        markdown=markdown_table(table),
    )


def _asks_for_names(request: HttpRequest) -> bool:
    options = NameOptions(data=request.GET)
    if not options.is_valid():
        raise BadRequest("Give either names or pseudonyms, as true or false.")
    return bool(options.validated_data["names"])
