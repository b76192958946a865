"""What a dataset's page says of its checking: how far it is, the next step, and its studies."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from pixelproof.apps.catalog.admin.base import gallery_url
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.labels import defective
from pixelproof.apps.console.dashboard import Action
from pixelproof.apps.console.hooks import Panel, on_page
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import counted
from review.adjudication.queue import waiting_by_study
from review.gallery.facets import Facets
from review.gallery.params import BY_SUSPICION, DISPUTED, LEFT_OUT, STATES, SUPERSEDED, UNREVIEWED
from review.gallery.selecting import models_say, record_looks
from review.models import Ruling, Study
from review.reports.progress import progress, progress_of_each

_MOST_STUDIES = 8


class Step(NamedTuple):
    text: str
    action: Action


@on_page(Dataset)
def at_a_glance(dataset: Dataset) -> Panel:
    @one_moment()
    def context(request: HttpRequest) -> dict[str, Any]:
        facets = Facets(dataset)
        counts = facets.states.counts(~facets.states.equals(SUPERSEDED))
        total, start, states = sum(counts.values()), 0.0, []
        for state in list(STATES)[:-1]:
            share = 100 * counts[state] / (total or 1)
            states.append((state, STATES[state], counts[state], start, share))
            start += share
        what = f"the numbers of passed and disputed instances of {dataset.name}"
        watched = record_looks(dataset, actor=request.user.get_username(), what=what)
        return {"dataset": dataset, "states": states, "step": next_step(facets, counts), "watched": watched}

    return Panel("How far it is checked", "review/gallery/glance.html", context, leads=True)


@on_page(Dataset)
def studies(dataset: Dataset) -> Panel:
    shown = list(dataset.studies.order_by("-pk")[:_MOST_STUDIES])
    rows, more = list(zip(shown, progress_of_each(shown), strict=True)), dataset.studies.count() - len(shown)
    return Panel(
        "Studies", "review/gallery/studies.html", {"dataset": dataset, "studies": rows, "more": more}
    )


def next_step(facets: Facets, counts: dict[str, int]) -> Step:
    if not sum(counts.values()):
        return Step("It has no instances yet.", Action("Import some", reverse("import-upload")))
    return _unfinished(facets, counts) or _checking(facets, counts) or _handing_out(facets.dataset)


def _unfinished(facets: Facets, counts: dict[str, int]) -> Step | None:
    dataset = facets.dataset
    if study := dataset.studies.exclude(status=Study.Status.CLOSED).order_by("pk").last():
        now = progress(study)
        reviews = f"{now.reviews:,} of {counted(now.reviews_wanted, 'review')}"
        text = f"The study {study} is {now.label.lower()}, with {reviews}."
        return Step(f"{text} {now.advice}".strip(), Action("Open the study", study.get_absolute_url()))
    for slug, count in waiting_by_study(dataset.studies.all()).most_common(1) if counts[DISPUTED] else ():
        text = f"Reviewers dispute {counted(count, 'label')} in the study {slug}."
        return Step(text, Action("Rule on them", reverse("review:adjudication", args=[slug])))
    if count := counts[DISPUTED]:
        text = f"An update has put {counted(count, 'earlier ruling')} in doubt."
        return Step(text, Action("Rule on them", gallery_url(dataset.pk, state=DISPUTED)))
    unruled = defective(dataset.instances.all()).values_list("pk", flat=True)
    if count := int(facets.states.equals(LEFT_OUT)[facets.places(unruled)].sum()):
        text = f"The import found {counted(count, 'defective row')}. Each is left out until you rule on it."
        return Step(text, Action("See them", gallery_url(dataset.pk, flag="defect", state=LEFT_OUT)))
    return None


def _checking(facets: Facets, counts: dict[str, int]) -> Step | None:
    dataset, unreviewed = facets.dataset, facets.states.equals(UNREVIEWED)
    start = Action("Start a study", reverse("admin:review_study_add", query={"dataset": dataset.pk}))
    if count := int((unreviewed & facets.labels.equals("")).sum()):
        return Step(f"No label yet: {counted(count, 'instance')}. Two reviewers who agree give one.", start)
    if count := int((unreviewed & models_say(facets, "most-disagree")).sum()):
        url = gallery_url(dataset.pk, state=UNREVIEWED, models="most-disagree", sort=BY_SUSPICION)
        return Step(
            f"Most models disagree with {counted(count, 'unreviewed label')}.", Action("Look at them", url)
        )
    if unreviewed.any() and not dataset.studies.exists() and not dataset.bulk_rulings.exists():
        return Step(
            "No study has checked its labels. A blind review of a sample shows how many are wrong.", start
        )
    return None


def _handing_out(dataset: Dataset) -> Step:
    latest = dataset.releases.order_by("created_at").last()
    if latest and not Ruling.objects.filter(instance__dataset=dataset, at__gt=latest.created_at).exists():
        return Step(
            f"Nothing waits. Version {latest.version} is released.",
            Action("Open the release", latest.get_absolute_url()),
        )
    text = "Nothing waits for a ruling. A release freezes it with its corrections, for others to use."
    return Step(text, Action("Make a release", reverse("release", args=[dataset.pk])))
