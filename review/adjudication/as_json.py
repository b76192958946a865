"""Cases and rulings as JSON, for the commands and the API."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.evaluations.services.answers import model_answers
from review.adjudication.evidence import reviews_of, world_standing
from review.adjudication.proposal import Entry, proposed_corrections
from review.adjudication.queue import Case
from review.models import Assignment, Study, Verdict


def case_json(case: Case) -> dict[str, Any]:
    return vars(case) | {"world": case.world.task, "waiting": case.waiting}


def ruling_json(instance: Instance) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in ("id", "key", "ruling", "corrected_answer")}


def standing_json(standing: Standing) -> dict[str, Any]:
    names = ("ruling", "corrections", "audit", "evidence")
    return {"world": standing.task} | {name: getattr(standing, name) for name in names}


def proposal_json(standing: Standing, entries: list[Entry]) -> dict[str, Any]:
    proposal = {"proposed": proposed_corrections(entries), "answers": list(map(asdict, entries))}
    return standing_json(standing) | proposal


def evidence_json(study: Study, instance: Instance) -> dict[str, Any]:
    draft = instance.draft
    return ruling_json(instance) | {
        "question": instance.question,
        "options": instance.options,
        "recorded_answer": instance.answer,
        "family": instance.family,
        "scene": (draft or instance).scene,
        "image_url": reverse("image", args=[instance.image_id]),
        "draft_image_url": reverse("image", args=[draft.image_id]) if draft else None,
        "standing": standing_json(world_standing(instance)),
        "reviews": [_review(review) for review in reviews_of(study=study, instance=instance)],
        "models": [each._asdict() for each in model_answers(instances=[instance.pk]).get(instance.pk, [])],
    }


def _review(review: Assignment) -> dict[str, Any]:
    return {
        "reviewer": review.reviewer.name,
        "answer": review.answer,
        "answer_matches": review.answer_matches,
        **_verdict(review),
        "history": [_verdict(verdict) for verdict in review.verdicts.all()],
    }


def _verdict(said: Assignment | Verdict) -> dict[str, Any]:
    return {name: getattr(said, name) for name in ("valid", "flags", "note", "pin", "submitted_at")}
