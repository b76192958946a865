"""A study whose simulated reviewers have finished, and whose adjudicator is half way."""

import random
import uuid
from collections.abc import Iterator
from datetime import timedelta
from itertools import count
from typing import Any

from django.db.models import Max
from django.utils import timezone

from benchmarks.scale.inserting import insert
from benchmarks.scale.instances import Drawn
from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from review.models import Assignment, LogEntry, Study, Verdict
from review.services.studies import create_study
from review.study_params import NewStudy

_REVIEWERS = 20


def store_study(slug: str, dataset: Dataset, drawn: list[Drawn], size: int, rng: random.Random) -> Study:
    names = [f"Simulated {number}" for number in range(1, _REVIEWERS + 1)]
    study = create_study(
        NewStudy(
            slug=slug, dataset=dataset.name, reviewers=tuple(names), sample=size, stratify_by="experiment"
        )
    )
    by_id = {each.id: each for each in drawn}
    items = {pk: by_id[instance] for pk, instance in study.items.order_by("pk").values_list("pk", "instance")}
    reviews = list(_reviews(study, items, rng))
    insert(Assignment, reviews, state="done", revision=1)
    said = ("valid", "flag_instructions", "flag_image", "flag_answer", "note", "submitted_at")
    insert(Verdict, ({"assignment_id": row["id"]} | {name: row[name] for name in said} for row in reviews))
    study.items.update(open_slots=0)
    study.reviewers.update(done_count=len(reviews) // _REVIEWERS)

    flagged = list({row["item_id"]: items[row["item_id"]] for row in reviews if not row["valid"]}.values())
    for ruling, part in (("valid", flagged[1::4]), ("invalid", flagged[2::8])):
        Instance.objects.filter(pk__in=[each.id for each in part]).update(ruling=ruling)
    wrong = list({each.world.name: each.world for each in flagged if each.world.wrong}.values())
    Standing.objects.bulk_create(
        Standing(
            version_id=world.id,
            dataset=None if world.id else dataset,
            task=world.name,
            ruling="rejected" if at % 3 == 2 else "corrected",
            corrections={}
            if at % 3 == 2
            else dict(zip(world.answers[:2], world.answers[1::-1], strict=True)),
        )
        for at, world in enumerate(wrong[::2])
    )
    entries = ({"detail": str(each.id)} for each in flagged[::2])
    insert(LogEntry, entries, study_id=study.pk, actor="simulated", action="ruled on an instance")
    return study


def _reviews(study: Study, items: dict[int, Drawn], rng: random.Random) -> Iterator[dict[str, Any]]:
    reviewers, start = list(study.reviewers.values_list("pk", flat=True)), timezone.now() - timedelta(days=30)
    ids = count((Assignment.objects.aggregate(last=Max("pk"))["last"] or 0) + 1)
    for item, (_, world, recorded) in items.items():
        for reviewer in rng.sample(reviewers, 2):
            pk = next(ids)
            at = start + timedelta(seconds=10 * pk)
            answer = None if rng.random() < 0.02 else world.answer(recorded, skill=0.88, rng=rng)
            flags = {
                "flag_instructions": rng.random() < 0.01,
                "flag_image": rng.random() < 0.02,
                "flag_answer": answer != recorded and rng.random() < (0.9 if world.wrong else 0.2),
            }
            yield {
                "id": pk,
                "key": uuid.UUID(int=rng.getrandbits(128)),
                "item_id": item,
                "reviewer_id": reviewer,
                "answer": answer,
                "answer_matches": answer == recorded,
                "valid": not any(flags.values()),
                **flags,
                "note": "A simulated note." if any(flags.values()) else "",
                "seconds": rng.uniform(2, 20),
                **dict.fromkeys(("shown_at", "answered_at", "revealed_at", "submitted_at"), at),
            }
