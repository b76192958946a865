"""Joining a study by its open link, directly or from Prolific, and who holds its places."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.crypto import salted_hmac

from pixelproof.errors import ConflictError, InputError
from review.models import Assignment, Item, Reviewer, Study
from review.models.studies import new_token
from review.services import completion, log, queue, slots
from review.services.reviewers import add_reviewer, lapse


@dataclass(frozen=True)
class ProlificIds:
    participant: str = ""
    study: str = ""
    session: str = ""

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"[\w-]{0,64}", each, re.ASCII) for each in vars(self).values()):
            raise InputError(
                "The Prolific ids in this link are not filled in properly. Open it from Prolific."
            )


def returning(*, study: Study, prolific: ProlificIds, remembered_token: str) -> Reviewer | None:
    """The participant who has been here before, so that one person never counts as two reviewers."""
    joined = study.reviewers.filter(joined_at__isnull=False)
    known = joined.filter(token=remembered_token).first()
    if known and (not prolific.participant or known.prolific_pid == prolific.participant):
        return known
    if not (prolific.participant and (known := joined.filter(prolific_pid=prolific.participant).first())):
        return None
    # A participant's id is no secret, so it alone must not open their work.
    if not prolific.session or known.prolific_session != prolific.session:
        raise ConflictError("You have already joined this study. Go on from the link that you got then.")
    return known


def check_room(*, study: Study) -> None:
    _making_room(study)


def free_places(study: Study) -> int:
    """How many more people could join now, in empty places or in those of people who have left."""
    holders = _holders(study)
    return max(0, study.max_participants - len(holders) + sum(1 for _ in _leavers(study, holders)))


def idle(study: Study, people: Sequence[Reviewer]) -> list[Reviewer]:
    """Those who have done nothing for the study's `claim_minutes`, the longest first. A pause does not count."""
    lately = timezone.now() - timedelta(minutes=study.claim_minutes)
    if study.status != Study.Status.OPEN or study.log.filter(action=log.REOPENED, at__gt=lately).exists():
        return []
    seen = {each.pk: each.active_at or each.joined_at or each.created_at for each in people}
    quiet = [pk for pk, at in seen.items() if at < lately]
    states = [state for state in Assignment.State if state != Assignment.State.DONE]
    since = Assignment.objects.filter(reviewer__in=quiet, state__in=states).values_list("reviewer")
    for pk, *moments in since.annotate(Max("shown_at"), Max("answered_at")):
        seen[pk] = max(filter(None, [seen[pk], *moments]))
    return sorted((each for each in people if seen[each.pk] < lately), key=lambda each: seen[each.pk])


def _holders(study: Study) -> list[Reviewer]:
    return [each for each in study.reviewers.filter(joined_at__isnull=False) if each.status == "active"]


def _leavers(study: Study, holders: list[Reviewer]) -> Iterator[Reviewer]:
    """Those whose place may go to someone else: they reached the end and fell short, or left before the end."""
    share = queue.expected_total(holders[0]) if holders else 0
    unfinished = [each for each in holders if each.done_count < share]
    yield from (each for each in unfinished if each.ran_out_at and completion.shortfall(each))
    yield from idle(study, [each for each in unfinished if not each.ran_out_at])


def _making_room(study: Study) -> list[Reviewer]:
    """Whose places must lapse for one more person to join. A place lapses only when someone needs it."""
    if study.status != Study.Status.OPEN:
        raise ConflictError(f"This study is {study.get_status_display().lower()}.")
    holders = _holders(study)
    too_many = len(holders) + 1 - study.max_participants
    abandoned = slots.lapsed().filter(item__study=study, item__role=Item.Role.REGULAR)
    has_work = study.items.filter(open_slots__gt=0).exists() or abandoned.exists() or queue.may_grow(study)
    if has_work and too_many <= 0:
        return []
    leavers = _leavers(study, holders)
    if not has_work:  # all that is left is what a leaver answered without a verdict
        half_done = Assignment.objects.counted().filter(state=Assignment.State.ANSWERED)
        leavers = (each for each in leavers if half_done.filter(reviewer=each).exists())
    if len(chosen := list(islice(leavers, max(too_many, 1)))) < max(too_many, 1):
        raise ConflictError("This study has all the participants that it needs. Thank you for your interest.")
    return chosen


@transaction.atomic
def join(
    *, study: Study, consents: bool, prolific: ProlificIds, remembered_token: str = "", ticket: str = ""
) -> Reviewer:
    """`ticket` is a random value in the form, so that sending the form twice makes one participant."""
    token = salted_hmac(f"join {study.pk}", ticket or new_token()).hexdigest()
    study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if known := returning(study=study, prolific=prolific, remembered_token=remembered_token):
        return known
    if known := study.reviewers.filter(token=token).first():
        return known
    leavers = _making_room(study)
    if study.consent_text and not consents:
        raise InputError("To take part, you need to agree to the consent text.")
    for each in leavers:
        lapse(reviewer=each)
    number = study.reviewers.count() + 1
    while study.reviewers.filter(name__iexact=f"Participant {number}").exists():
        number += 1
    return add_reviewer(
        study=study,
        name=f"Participant {number}",
        token=token,
        joined_at=timezone.now(),
        consented_to=study.consent_text,
        prolific_pid=prolific.participant,
        prolific_study=prolific.study,
        prolific_session=prolific.session,
    )
