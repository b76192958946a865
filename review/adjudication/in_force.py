"""Says which rulings are in force around an instance: in sentences, and in a form that shows when a page is stale."""

from django.db.models import Q

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import copies_of, siblings_of
from pixelproof.errors import ConflictError, first_few
from pixelproof.markup import counted
from review.adjudication.evidence import scene_of, world_standing
from review.adjudication.plans import CORRECTED, VALID
from review.models import Ruling


def outcome(instance: Instance) -> list[str]:
    """The ruling in force and what it reaches, in sentences."""
    lines = [f"{instance.key}: {instance.rulings.last() or instance.ruling or 'no ruling'}."]
    if rewrite := instance.rewrite:
        lines.append(f"{rewrite.key} takes its place, and counts as unreviewed until someone has seen it.")
    label = Labels.of(instance).final(instance, Purpose.RELEASE)
    if label.left_out and instance.ruling in (VALID, CORRECTED):
        lines.append(f"It is still kept out: {label.left_out}.")
    if label.ruling and not instance.ruling:
        lines.append(f"It follows the ruling on a copy of it, which is {label.ruling}.")
    if instance.ruling and (copies := [each.key for each in copies_of(instance) if not each.ruling]):
        lines.append(
            f"That also holds for {counted(len(copies), 'copy', 'copies')} of it: {', '.join(first_few(copies))}."
        )
    for each, its in scene_of(instance):
        if its.left_out:
            lines.append(f"{each.key}, of the same scene, is kept out: {its.left_out}.")
        elif its.answer != each.answer:
            lines.append(f"{each.key}, of the same scene, now has the answer {its.answer}.")
    return lines


def around_instance(instance: Instance) -> dict[str, str]:
    """For a page's guard: the latest ruling on it, on each instance whose ruling reaches it, and on its world."""
    found = {}
    for made in _bearing_on(instance):
        name = made.instance.key if made.instance else f"the whole of {instance.task}"
        found[f"The ruling on {name}"] = described(made)
    return found


def on_world(instance: Instance) -> dict[str, str]:
    """For a page's guard: its world's latest ruling, and each correction under `correction_of`."""
    standing = world_standing(instance)
    latest = standing.rulings.last() if standing.pk else None
    corrections = {correction_of(recorded): right for recorded, right in standing.corrections.items()}
    return ({"The ruling": f"{latest.kind}, {_signed(latest)}"} if latest else {}) | corrections


def correction_of(recorded: str) -> str:
    return f"The correction of {recorded}"


def described(made: Ruling) -> str:
    return f"{made}, {_signed(made)}"


def instance_revision(instance: Instance) -> str:
    """For the API: a text that changes with every ruling on the instance, a copy, its scene or its world."""
    ruling = Instance.objects.values_list("ruling", flat=True).get(pk=instance.pk)
    return f"{ruling}:{max((made.pk for made in _bearing_on(instance)), default=0)}"


def world_revision(standing: Standing) -> str:
    latest = standing.rulings.last() if standing.pk else None
    return f"{standing.ruling}:{latest.pk if latest else 0}"


def require_revision(seen: str | None, revision: str) -> None:
    if seen not in (None, revision):
        raise ConflictError(
            f"Someone has ruled since you read this. Its revision is now {revision!r}. Read it again."
        )


def _bearing_on(instance: Instance) -> list[Ruling]:
    standing = world_standing(instance).pk
    bearing = Q(instance__in=[instance, *siblings_of(instance), *copies_of(instance)]) | Q(
        standing__in=[standing] if standing else []
    )
    return list(Ruling.objects.filter(bearing).select_related("instance").defer("instance__scene"))


def _signed(made: Ruling) -> str:
    return f"by {made.actor} (ruling {made.pk})"
