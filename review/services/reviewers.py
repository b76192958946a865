"""Adds and renames a study's reviewers, and takes away their links, their places or their say."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from pixelproof.errors import ConflictError, InputError
from pixelproof.markup import counted
from review import queries
from review.models import Assignment, Item, Reviewer, Study
from review.models.studies import new_token
from review.services import log, slots

ACTIONS = ("add", "revoke", "dismiss", "renew", "exclude", "rename")


def manage(
    *, study: Study, action: str, name: str, actor: str, reason: str = "", new_name: str = ""
) -> Reviewer:
    """Carries out one of ACTIONS on the reviewer of this name."""
    if action == "add":
        with transaction.atomic():
            reviewer = add_reviewer(study=study, name=name)
            log.record(study=study, actor=actor, action=log.ADDED, detail=reviewer.name)
        return reviewer
    reviewer = get_reviewer(study=study, name=name)
    if action == "exclude":
        exclude(reviewer=reviewer, actor=actor, reason=reason)
    elif action == "rename":
        rename(reviewer=reviewer, name=new_name, actor=actor)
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
    hold_unclosed(study)
    names = list(study.reviewers.values_list("name", flat=True))
    check_names([*names, name])
    return Reviewer.objects.create(study=study, name=name.strip(), number=len(names) + 1, **fields)


def hold_unclosed(study: Study) -> None:
    """Refuses a closed study, and keeps it from closing until the transaction ends."""
    if Study.objects.select_for_update(no_key=True).get(pk=study.pk).status == Study.Status.CLOSED:
        raise ConflictError("The study is closed. Reopen it first.")


@transaction.atomic
def rename(*, reviewer: Reviewer, name: str, actor: str) -> None:
    """Their link, pseudonym and reviews stay as they are."""
    study = reviewer.study
    hold_unclosed(study)
    check_names([*study.reviewers.exclude(pk=reviewer.pk).values_list("name", flat=True), name])
    was, reviewer.name = reviewer.name, name.strip()
    if reviewer.name != was:
        reviewer.save(update_fields=["name"])
        log.record(study=study, actor=actor, action="renamed a reviewer", detail=f"{was} to {reviewer.name}")


@transaction.atomic
def revoke(*, reviewer: Reviewer, actor: str) -> None:
    """The link stops working. Finished reviews still count, and a locked answer waits for a new link."""
    if Reviewer.objects.filter(pk=reviewer.pk, revoked_at=None).update(revoked_at=timezone.now()):
        _release(reviewer)
        log.record(study=reviewer.study, actor=actor, action="revoked a link", detail=reviewer.name)
    reviewer.refresh_from_db()


@transaction.atomic
def dismiss(*, reviewer: Reviewer, actor: str) -> None:
    """For someone who will not be back: revokes the link, and passes on what they answered without a verdict."""
    hold_unclosed(reviewer.study)
    revoke(reviewer=reviewer, actor=actor)
    if count := _pass_on(reviewer):
        log.record(
            study=reviewer.study, actor=actor, action="passed reviews on", detail=f"{reviewer.name}: {count}"
        )


@transaction.atomic
def lapse(*, reviewer: Reviewer) -> None:
    """Gives up the place of a participant who has left. Their link still opens, to say so."""
    if Reviewer.objects.filter(pk=reviewer.pk, lapsed_at=None).update(lapsed_at=timezone.now()):
        _release(reviewer)
        _pass_on(reviewer)
        log.record(study=reviewer.study, actor="open link", action="freed a place", detail=reviewer.name)


@transaction.atomic
def renew_link(*, reviewer: Reviewer, actor: str) -> None:
    """A new link in place of one that was lost, leaked or revoked. Until the close, it gives a lapsed place back."""
    included = Reviewer.objects.filter(pk=reviewer.pk, excluded_at=None)
    if not included.update(token=new_token(), revoked_at=None):
        raise ConflictError(f"{reviewer.name} is excluded, and their instances have gone to others.")
    included.exclude(study__status=Study.Status.CLOSED).update(lapsed_at=None)
    log.record(study=reviewer.study, actor=actor, action="renewed a link", detail=reviewer.name)
    reviewer.refresh_from_db()


@transaction.atomic
def exclude(*, reviewer: Reviewer, actor: str, reason: str = "") -> None:
    """Their reviews stay stored and leave every statistic, and their instances go back in the queue."""
    hold_unclosed(reviewer.study)
    if Reviewer.objects.filter(pk=reviewer.pk, excluded_at=None).update(excluded_at=timezone.now()):
        _release(reviewer)
        locked = reviewer.assignments.filter(state__in=[Assignment.State.ANSWERED, Assignment.State.DONE])
        _requeue(locked)
        detail = f"{reviewer.name}: {reason}" if reason else reviewer.name
        log.record(study=reviewer.study, actor=actor, action="excluded a reviewer", detail=detail)
    reviewer.refresh_from_db()


def cost_of_excluding(reviewer: Reviewer) -> str:
    """What to tell an organiser before they confirm it."""
    reviews = reviewer.assignments.counted().filter(state=Assignment.State.DONE).count()
    return (
        f"{counted(reviews, 'review')} by {reviewer.name} will leave every statistic, and those instances will "
        "need a review by someone else. The reviews stay stored, but an exclusion cannot be undone."
    )


def _release(reviewer: Reviewer) -> None:
    """Returns what they hold and have not answered, and drops what was planned for them."""
    slots.release_all(reviewer.assignments.all())
    reviewer.earmarks.all().delete()


def _pass_on(reviewer: Reviewer) -> int:
    """Passes on what they answered without a verdict, and says how much that was."""
    excluded = Reviewer.objects.select_for_update(no_key=True).get(pk=reviewer.pk).excluded_at
    half_done = reviewer.assignments.filter(state=Assignment.State.ANSWERED)
    if not excluded:  # or their slots are back already
        _requeue(half_done)
    return half_done.update(state=Assignment.State.ABANDONED)


def _requeue(assignments: QuerySet[Assignment]) -> None:
    items = Item.objects.filter(pk__in=assignments.values("item"), role=Item.Role.REGULAR, withdrawn=False)
    items.update(open_slots=F("open_slots") + 1)
