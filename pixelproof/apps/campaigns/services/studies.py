"""From campaigns to an open study in one step, with the report grouped by experiment."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.core.validators import slug_re
from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Campaign, Draw, Instance, World
from pixelproof.apps.catalog.services.generation import check_request, generate_dataset
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import enqueue
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import ConflictError, InputError, first_few
from review.models import Study
from review.services.reviewers import check_names
from review.services.studies import create_study

STUDY = "campaign study"
SCENES_PER_WORLD = 5


@dataclass(frozen=True)
class StudyOrder:
    slug: str  # of the study, and the name of its dataset
    campaigns: Sequence[int]
    reviewers: Sequence[str]
    per_world: int = SCENES_PER_WORLD
    sample: int | None = None  # split evenly between the experiments; None takes every scene
    seed: int = 0


@dataclass(frozen=True)
class Opened:
    study: Study
    shortfalls: list[str]  # a sentence for each world that gave too few scenes
    left_out: Sequence[str] = ()  # the campaigns' worlds that were rejected, or ever failed a replay

    def __str__(self) -> str:
        groups = ", ".join(f"{name} {sizes['sampled']:,}" for name, sizes in self.study.strata.items())
        head = f"The study {self.study} is open, with {self.study.item_count:,} instances: {groups}."
        lines = [head, *self.shortfalls]
        if self.left_out:
            names = ", ".join(first_few(list(self.left_out)))
            lines.append(f"Left out, as rejected or as having failed a replay at any time: {names}.")
        return "\n".join(lines)


def open_study(*, order: StudyOrder, trust: bool = False, progress: Progress = no_progress) -> Opened:
    made = generate_dataset(
        name=order.slug,
        worlds=_checked_worlds(order),
        per_world=order.per_world,
        seed=order.seed,
        trust=trust,
        progress=progress,
    )
    study = create_study(
        slug=order.slug,
        dataset=made.dataset,
        reviewers=order.reviewers,
        sample=order.sample,
        seed=order.seed,
        stratify_by=Study.Stratum.EXPERIMENT,
    )
    unfit = World.objects.filter(campaign__in=order.campaigns).exclude(pk__in=_fit_worlds(order.campaigns))
    return Opened(study, made.shortfalls, list(unfit.values_list("slug", flat=True)))


def queue_study(*, order: StudyOrder) -> Job:
    _checked_worlds(order)
    return enqueue(kind=STUDY, label=f"Open the study {order.slug}", params=asdict(order))


def _checked_worlds(order: StudyOrder) -> list[World]:
    """Refuses what it can before any scene is drawn."""
    if not slug_re.match(order.slug) or len(order.slug) > 50:
        raise InputError(f"A study's name has up to 50 letters, digits, - and _, unlike {order.slug!r:.80}.")
    if Study.objects.filter(slug=order.slug).exists():
        raise ConflictError(f"There is already a study named {order.slug!r}.")
    check_names(order.reviewers)
    if len(order.reviewers) < 2:
        raise InputError("Name two or more reviewers: every instance goes to two of them.")
    if not (worlds := list(_fit_worlds(order.campaigns))):
        names = ", ".join(Campaign.objects.filter(pk__in=order.campaigns).values_list("name", flat=True))
        raise InputError(f"There is no world to review in {names or 'no campaign'}.")
    check_request(
        name=order.slug, worlds=worlds, per_world=order.per_world, seed=order.seed, purpose="review"
    )
    if order.sample is not None and not 1 <= order.sample <= len(worlds) * order.per_world:
        raise InputError(
            f"The sample must be from 1 to {len(worlds) * order.per_world}: there are {len(worlds)} worlds, "
            f"with {order.per_world} scenes each."
        )
    drawn = Instance.objects.filter(dataset__name=order.slug)
    if drawn.exclude(version__world__campaign__in=order.campaigns).exists():
        raise ConflictError(f"The dataset {order.slug!r} holds other worlds. Choose another name.")
    if other := Draw.objects.filter(dataset__name=order.slug).exclude(purpose="review").first():
        raise ConflictError(
            f"The dataset {order.slug!r} holds scenes for {other.purpose}. Choose another name."
        )
    return worlds


def _fit_worlds(campaigns: Sequence[int]) -> QuerySet[World]:
    return World.objects.never_failed_replay().not_rejected().filter(campaign__in=campaigns)
