"""From campaigns to an open study in one step, with the report grouped by experiment."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.validators import slug_re
from django.db.models import QuerySet

from pixelproof.apps.campaigns.params import CampaignStudy
from pixelproof.apps.catalog.models import Campaign, Draw, Instance, World
from pixelproof.apps.catalog.services.generation import check_request, generate_dataset
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import ConflictError, InputError, first_few
from review.models import Study
from review.services.reviewers import check_names
from review.services.studies import create_study
from review.study_params import NewStudy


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


def open_study(params: CampaignStudy, *, trust: bool = False, progress: Progress = no_progress) -> Opened:
    made = generate_dataset(check_study(params), trust=trust, progress=progress)
    study = create_study(
        NewStudy(
            slug=params.slug,
            dataset=made.dataset.name,
            reviewers=tuple(params.names),
            sample=params.sample,
            seed=params.seed,
            stratify_by=Study.Stratum.EXPERIMENT,
        )
    )
    unfit = World.objects.filter(campaign__in=params.campaigns).exclude(pk__in=_fit_worlds(params.campaigns))
    return Opened(study, made.shortfalls, list(unfit.values_list("slug", flat=True)))


def check_study(params: CampaignStudy) -> Generate:
    """Refuses what it can before any scene is drawn. Returns the scenes to draw."""
    if not slug_re.match(params.slug) or len(params.slug) > 50:
        raise InputError(f"A study's name has up to 50 letters, digits, - and _, unlike {params.slug!r:.80}.")
    if Study.objects.filter(slug=params.slug).exists():
        raise ConflictError(f"There is already a study named {params.slug!r}.")
    check_names(params.names)
    if len(params.names) < 2:
        raise InputError("Name two or more reviewers: every instance goes to two of them.")
    if not (worlds := list(_fit_worlds(params.campaigns))):
        names = ", ".join(Campaign.objects.filter(pk__in=params.campaigns).values_list("name", flat=True))
        raise InputError(f"There is no world to review in {names or 'no campaign'}.")
    slugs = tuple(world.slug for world in worlds)
    check_request(
        scenes := Generate(name=params.slug, worlds=slugs, per_world=params.per_world, seed=params.seed)
    )
    if params.sample is not None and not 1 <= params.sample <= len(worlds) * params.per_world:
        raise InputError(
            f"The sample must be from 1 to {len(worlds) * params.per_world}: there are {len(worlds)} worlds, "
            f"with {params.per_world} scenes each."
        )
    drawn = Instance.objects.filter(dataset__name=params.slug)
    if drawn.exclude(version__world__campaign__in=params.campaigns).exists():
        raise ConflictError(f"The dataset {params.slug!r} holds other worlds. Choose another name.")
    if other := Draw.objects.filter(dataset__name=params.slug).exclude(purpose="review").first():
        raise ConflictError(
            f"The dataset {params.slug!r} holds scenes for {other.purpose}. Choose another name."
        )
    return scenes


def _fit_worlds(campaigns: Sequence[int]) -> QuerySet[World]:
    return World.objects.never_failed_replay().not_rejected().filter(campaign__in=campaigns)
