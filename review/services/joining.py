"""Joining a study by its open link, directly or from Prolific."""

import re
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from pixelproof.errors import ConflictError, InputError
from review.models import Reviewer, Study
from review.models.studies import new_token
from review.services import slots, targeting
from review.services.reviewers import add_reviewer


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
    if study.status != Study.Status.OPEN:
        raise ConflictError(f"This study is {study.status}.")
    joined = study.reviewers.filter(joined_at__isnull=False, excluded_at=None).count()
    abandoned = slots.lapsed().filter(item__study=study).exists()
    has_work = (abandoned or study.items.filter(open_slots__gt=0).exists()) or targeting.may_grow(study)
    if joined >= study.max_participants or not has_work:
        raise ConflictError("This study has all the participants that it needs. Thank you for your interest.")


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
    check_room(study=study)
    if study.consent_text and not consents:
        raise InputError("To take part, you need to agree to the consent text.")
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
