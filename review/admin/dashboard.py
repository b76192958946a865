"""The stages of review and verdicts on the admin's first page. Opening it is no look at an open study's results."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef
from django.urls import reverse

from pixelproof.apps.catalog.admin.base import list_url
from pixelproof.apps.catalog.models import Dataset, Instance, Standing, World
from pixelproof.apps.console.dashboard import Action, Activity, Advice, Figure, Part, Urgency
from pixelproof.apps.console.hooks import adds_to
from pixelproof.markup import counted
from review.adjudication.queue import waiting_by_study
from review.models import Assignment, Study
from review.reports.progress import Progress, progress_of_each

_MOST_SHOWN = 3


@adds_to("review")
def blind_review() -> Iterator[Part]:
    listed, new = reverse("admin:review_study_changelist"), reverse("admin:review_study_add")
    reviews = Assignment.objects.counted().filter(state=Assignment.State.DONE).count()
    studies = list(Study.objects.all())
    unclosed = [study for study in studies if study.status != Study.Status.CLOSED]
    yield Figure(len(studies), "studies", listed)
    yield Figure(len(unclosed), "open or paused", listed)
    yield Figure(reviews, "reviews")
    if Dataset.objects.exists():
        yield Action("Start a study", new)
    shown = unclosed[:_MOST_SHOWN]
    for study, now in zip(shown, progress_of_each(shown), strict=True):
        yield from _of_study(study, now)
    if (more := len(unclosed) - _MOST_SHOWN) > 0:
        yield Activity(counted(more, "more study", "more studies"), listed)
    unreviewed = Dataset.objects.filter(Exists(Instance.objects.filter(dataset=OuterRef("pk"))), studies=None)
    if dataset := unreviewed.exclude(Dataset.BY_PRODUCTS).order_by("pk").last():
        yield Advice(
            f"No study has checked the dataset {dataset}.",
            Action("Start a study", f"{new}?dataset={dataset.pk}"),
            Urgency.OPTIONAL if studies else Urgency.NEXT,
        )


def _of_study(study: Study, now: Progress) -> Iterator[Part]:
    url = study.get_absolute_url()
    if now.advice:
        text = f"The study {study} is {now.stage}. {now.advice}"
        yield Advice(text, Action("Open the study", url), Urgency.WAITING)
        return
    note = study.get_status_display().lower()
    note += f" · {counted(now.answered, 'answer')} with no verdict yet" if now.answered else ""
    yield Activity(f"Study {study}", url, now.reviews, now.reviews_wanted, note)
    if not (now.reviews or now.answered) and study.status == Study.Status.OPEN:
        yield Advice(
            f"The study {study} has no review yet. Send each reviewer their link.",
            Action("Get the links", url),
        )


@adds_to("verdicts")
def verdicts() -> Iterator[Part]:
    waiting = waiting_by_study(Study.objects.filter(status=Study.Status.CLOSED))
    suspect = Standing.objects.filter(audit=Standing.Audit.SUSPECT, ruling="")
    worlds, tasks = suspect.filter(dataset=None).count(), suspect.exclude(dataset=None).count()
    yield Figure(waiting.total(), "cases waiting in closed studies", tone="warn")
    yield Figure(
        worlds + tasks,
        "suspect tasks or worlds" if tasks else "suspect worlds",
        list_url(World, standing="suspect") if worlds else "",
        "bad",
    )
    yield Figure(
        Instance.objects.exclude(ruling="").count() + Standing.objects.exclude(ruling="").count(), "rulings"
    )
    for slug, count in waiting.most_common(_MOST_SHOWN):
        yield Advice(
            f"The study {slug} has {counted(count, 'case')} without a ruling.",
            Action("Adjudicate", reverse("review:adjudication", args=[slug])),
            Urgency.WAITING,
        )
    if latest := Study.objects.filter(reviewers__done_count__gt=0).values_list("slug", flat=True).first():
        yield Action("Adjudicate", reverse("review:adjudications"))
        yield Action(f"Audit {latest}", reverse("review:audit", args=[latest]))
