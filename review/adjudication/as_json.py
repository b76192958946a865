"""Cases and rulings as JSON, for the commands and the API."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.reach import copies_of
from pixelproof.apps.evaluations.services.responses import model_answers
from review.adjudication.evidence import reviews_of, scene_of, world_standing
from review.adjudication.in_force import instance_revision, world_revision
from review.adjudication.proposal import Proposed, proposed_corrections
from review.adjudication.queue import Case
from review.models import Assignment, Study, Verdict


def case_json(case: Case) -> dict[str, Any]:
    return vars(case) | {"world": case.world.task, "waiting": case.waiting}


def ruling_json(instance: Instance) -> dict[str, Any]:
    """The ruling in force, and how it leaves the other questions of the instance's scene."""
    latest, rewrite = instance.rulings.last(), instance.rewrite
    return {
        **{name: getattr(instance, name) for name in ("id", "key", "ruling", "corrected_answer")},
        "accepted": instance.added_answers,
        "rewrite": {"id": rewrite.pk, "key": rewrite.key} if rewrite else None,
        **{name: getattr(latest, name, "") for name in ("category", "reason", "note", "source")},
        "revision": instance_revision(instance),
        "copies": [{"id": each.pk, "key": each.key} for each in copies_of(instance)],
        "reaches": [
            {
                "id": each.pk,
                "key": each.key,
                "recorded_answer": each.answer,
                "answer": label.answer,
                "exclusion": label.left_out,
            }
            for each, label in scene_of(instance)
        ],
    }


def standing_json(standing: Standing) -> dict[str, Any]:
    names = ("ruling", "corrections", "audit", "evidence")
    stored = {name: getattr(standing, name) for name in names}
    return {"world": standing.task, **stored, "revision": world_revision(standing)}


def proposal_json(standing: Standing, entries: list[Proposed]) -> dict[str, Any]:
    proposal = {"proposed": proposed_corrections(entries), "answers": list(map(asdict, entries))}
    return standing_json(standing) | proposal


def evidence_json(study: Study | None, instance: Instance) -> dict[str, Any]:
    draft, urls = instance.draft, [reverse("image", args=[sha256]) for sha256 in instance.image_ids]
    return ruling_json(instance) | {
        "question": instance.question,
        "options": instance.options,
        "recorded_answer": instance.answer,
        "family": instance.family,
        "scene": (draft or instance).scene,
        "accepted_answers": instance.accepted_answers,
        "defect": instance.defect,
        "image_url": urls[0] if urls else None,
        "image_urls": urls,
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
    return {
        name: getattr(said, name)
        for name in (
            "valid",
            "flags",
            "category",
            "same_answer",
            "note",
            "pin",
            "pin_image",
            "sketch",
            "submitted_at",
        )
    }
