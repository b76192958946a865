"""Turns a campaign's settings into its record, or changes the record to fit them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from pixelproof.agents.spec import CampaignSpec
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services.difficulty import judge
from pixelproof.apps.catalog.models import Campaign, World, WorldVersion
from pixelproof.apps.catalog.services.admission import check_open
from pixelproof.apps.catalog.services.library import sync_library, sync_teaching_examples
from pixelproof.apps.catalog.services.worlds import current_version, open_campaign, world_named
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.evaluators import get_evaluator
from pixelproof.apps.evaluations.services.hardness import PANEL_SIZE, default_panel
from pixelproof.engine.library import bundled_world
from pixelproof.errors import ConflictError, InputError

EXPERIMENTS = {
    "profile": "Profile-steered",
    "spatial": "Spatially-steered",
    "feedback": "Model-feedback-steered",
}
STARTING_WORLDS = 10


@dataclass(frozen=True)
class Setup:
    """Settings that have been checked against the catalogue. Nothing about the campaign is stored yet."""

    spec: CampaignSpec
    loop: Loop | None  # where the campaign has begun
    starting: list[WorldVersion]
    panel: list[Evaluator]


def get_loop(*, name: str) -> Loop:
    loops = Loop.objects.select_related("campaign", "job")
    if name.isprintable() and (loop := loops.filter(campaign__name=name).first()):
        return loop
    known = ", ".join(loops.order_by("-pk").values_list("campaign__name", flat=True)[:20])
    raise InputError(
        f"No agent has run a campaign named {name!r}." + (f" There are: {known}." if known else "")
    )


def setup_of(loop: Loop) -> Setup:
    starting = loop.starting.select_related("world__campaign").order_by("pk")
    return Setup(loop.spec, loop, list(starting), list(loop.panel.order_by("pk")))


def check(*, spec: CampaignSpec) -> Setup:
    check_open(campaign_name=spec.name)
    loop = Loop.objects.select_related("campaign", "job").filter(campaign__name=spec.name).first()
    taken = loop.imported if loop else Campaign.objects.filter(name=spec.name, worlds__isnull=False).exists()
    if taken:
        raise ConflictError(f"The campaign {spec.name} holds worlds from elsewhere. Choose another name.")
    sync_library()
    if loop and loop.episodes.filter(result__in=[Episode.Result.ACCEPTED, Episode.Result.FAILED]).exists():
        _require_same(loop.spec, spec)
        kept = setup_of(loop)
        return Setup(spec, loop, kept.starting, kept.panel)
    if spec.steering != "feedback":
        return Setup(spec, loop, [], [])
    panel = _panel(spec.evaluators)
    return Setup(spec, loop, _starting(spec.starting_worlds, panel), panel)


@transaction.atomic
def save(*, setup: Setup) -> Loop:
    spec = setup.spec
    campaign = open_campaign(name=spec.name)
    campaign.experiment, campaign.agent = spec.experiment or EXPERIMENTS[spec.steering], spec.agent.label
    campaign.save()
    loop = Loop.objects.select_for_update().get_or_create(campaign=campaign)[0]
    loop.capped = loop.capped and loop.settings.get("cost_cap") == spec.cost_cap
    loop.settings, loop.steering = spec.to_dict(), spec.steering
    loop.profile = spec.profile.id if spec.profile else ""
    loop.save()
    loop.starting.set(setup.starting)
    loop.panel.set(setup.panel)
    return loop


def _require_same(old: CampaignSpec, new: CampaignSpec) -> None:
    """The tables credit all of a campaign's worlds to one agent under one kind of steering."""
    pairs = {
        "agent": (old.agent.label, new.agent.label),
        "profile": (old.profile and old.profile.id, new.profile and new.profile.id),
        "steering": (old.steering, new.steering),
        "panel of evaluators": (sorted(old.evaluators), sorted(new.evaluators)),
        "set of starting worlds": (sorted(old.starting_worlds), sorted(new.starting_worlds)),
    }
    if changed := [f"{key} (it was {was!r})" for key, (was, now) in pairs.items() if was != now]:
        raise ConflictError(
            f"The campaign {old.name} has begun with another {' and '.join(changed)}. "
            "Its limits may change; for anything else, give this one a name of its own."
        )


def _panel(names: Sequence[str]) -> list[Evaluator]:
    panel = [get_evaluator(name=name) for name in names] or default_panel()
    if len(panel) != PANEL_SIZE:
        raise InputError(
            f"Model feedback needs {PANEL_SIZE} evaluators, and has {len(panel)}. "
            "Add them in the admin or with `pixelproof evaluate`, then name them in `evaluators`."
        )
    for evaluator in panel:
        if evaluator.provider == Evaluator.Provider.IMPORTED:
            raise InputError(f"{evaluator.name!r} holds imported predictions, and cannot be asked for more.")
    return sorted(panel, key=lambda evaluator: evaluator.pk)


def _starting(slugs: Sequence[str], panel: Sequence[Evaluator]) -> list[WorldVersion]:
    """Those named, or else the newest worlds that this panel is known to find hard."""
    keys = [_version_named(slug).pk for slug in slugs]
    if not keys:
        judged = judge(asked=[(panel, list(World.objects.values_list("current", flat=True)))])
        keys = sorted(pk for pk, hard in judged.items() if hard)[-STARTING_WORLDS:]
    if not keys:
        raise InputError(
            "Model feedback starts from hard worlds, and these evaluators have found none yet. "
            "Name some in `starting_worlds`."
        )
    return list(WorldVersion.objects.filter(pk__in=keys).select_related("world__campaign").order_by("pk"))


def _version_named(slug: str) -> WorldVersion:
    if not world_named(slug=slug) and bundled_world(slug):
        sync_teaching_examples()
    if not (world := world_named(slug=slug)):
        raise InputError(
            f"starting_worlds names {slug!r}, which is not in the catalogue. "
            "Add a folder with `pixelproof worlds add`."
        )
    return current_version(world)
