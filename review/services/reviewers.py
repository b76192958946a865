"""Adds reviewers to a study, and takes away their links or their say."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from pixelproof.errors import ConflictError, InputError
from review import queries
from review.models import Assignment, Item, Reviewer, Study
from review.models.studies import new_token
from review.services import log, slots

ACTIONS = ("add", "revoke", "dismiss", "renew", "exclude")


def manage(*, study: Study, action: str, name: str, actor: str, reason: str = "") -> Reviewer:
    """Carries out one of ACTIONS on the reviewer of this name."""
    if action == "add":
        return add_reviewer(study=study, name=name)
    reviewer = get_reviewer(study=study, name=name)
    if action == "exclude":
        exclude(reviewer=reviewer, actor=actor, reason=reason)
    else:
        {"revoke": revoke, "dismiss": dismiss, "renew": renew_link}[action](reviewer=reviewer, actor=actor)
    return reviewer


def find_reviewer(*, token: str) -> Reviewer | None:
    """The holder of a link or API token that still works."""
    return next(iter(queries.BY_TOKEN(token=token)), None) if token.isalnum() else None


def get_reviewer(*, study: Study, name: str) -> Reviewer:
    check_name(name)
    if reviewer := study.reviewers.filter(name=name).first():
        return reviewer
    raise InputError(f"The study {study.slug!r} has no reviewer named {name!r}.")


def check_name(name: str) -> None:
    if not 1 <= len(name) <= 100 or not name.isprintable():
        raise InputError(f"A reviewer's name has 1 to 100 printable characters, unlike {name!r}.")


def check_names(names: Sequence[str]) -> None:
    """For all the reviewers of one study."""
    seen = set()
    for name in map(str.strip, names):
        check_name(name)
        if name.casefold() in seen:
            raise InputError(f"Two reviewers cannot both be named {name!r}.")
        seen.add(name.casefold())


@transaction.atomic
def add_reviewer(*, study: Study, name: str, **fields: Any) -> Reviewer:
    name = name.strip()
    check_name(name)
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    names = [each.casefold() for each in study.reviewers.values_list("name", flat=True)]
    if name.casefold() in names:
        raise InputError(f"Two reviewers cannot both be named {name!r}.")
    return Reviewer.objects.create(study=study, name=name, number=len(names) + 1, **fields)


@transaction.atomic
def revoke(*, reviewer: Reviewer, actor: str) -> None:
    """The link stops working. Finished reviews still count, and a locked answer waits for a new link."""
    if Reviewer.objects.filter(pk=reviewer.pk, revoked_at=None).update(revoked_at=timezone.now()):
        slots.release_all(reviewer.assignments.all())
        log.record(study=reviewer.study, actor=actor, action="revoked a link", detail=reviewer.name)
    reviewer.refresh_from_db()


@transaction.atomic
def dismiss(*, reviewer: Reviewer, actor: str) -> None:
    """For someone who will not be back: revokes the link, and passes on what they answered without a verdict."""
    revoke(reviewer=reviewer, actor=actor)
    Reviewer.objects.select_for_update(no_key=True).get(pk=reviewer.pk)
    half_done = reviewer.assignments.filter(state=Assignment.State.ANSWERED)
    if not reviewer.excluded_at:  # or their slots are back already
        _requeue(half_done)
    if count := half_done.update(state=Assignment.State.ABANDONED):
        log.record(
            study=reviewer.study, actor=actor, action="passed reviews on", detail=f"{reviewer.name}: {count}"
        )


@transaction.atomic
def renew_link(*, reviewer: Reviewer, actor: str) -> None:
    """A new link for the same person, in place of one that was lost, leaked or revoked."""
    if not Reviewer.objects.filter(pk=reviewer.pk, excluded_at=None).update(
        token=new_token(), revoked_at=None
    ):
        raise ConflictError(f"{reviewer.name} is excluded, and their instances have gone to others.")
    log.record(study=reviewer.study, actor=actor, action="renewed a link", detail=reviewer.name)
    reviewer.refresh_from_db()


@transaction.atomic
def exclude(*, reviewer: Reviewer, actor: str, reason: str = "") -> None:
    """Their reviews stay stored and leave every statistic, and their instances go back in the queue."""
    if Reviewer.objects.filter(pk=reviewer.pk, excluded_at=None).update(excluded_at=timezone.now()):
        slots.release_all(reviewer.assignments.all())
        locked = reviewer.assignments.filter(state__in=[Assignment.State.ANSWERED, Assignment.State.DONE])
        _requeue(locked)
        detail = f"{reviewer.name}: {reason}" if reason else reviewer.name
        log.record(study=reviewer.study, actor=actor, action="excluded a reviewer", detail=detail)
    reviewer.refresh_from_db()


def _requeue(assignments: QuerySet[Assignment]) -> None:
    items = Item.objects.filter(pk__in=assignments.values("item"), role=Item.Role.REGULAR)
    items.update(open_slots=F("open_slots") + 1)
