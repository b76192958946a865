"""Large studies with simulated reviews, for benchmarks. Import it once Django has started."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset, Instance, World
from pixelproof.apps.catalog.services.generation import generate_dataset
from pixelproof.apps.catalog.services.library import sync_library
from pixelproof.apps.catalog.services.queueing import queue_for_each
from pixelproof.apps.catalog.world_params import Generate, ReplayFresh
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import cancel
from review.models import Assignment, Item, Study, Verdict
from review.services.studies import create_study
from review.study_params import NewStudy


def make_study(slug: str, size: int, *, reviewers: int = 2) -> Study:
    """Real images of a built-in world, reused under questions that differ, as if from one world per 25."""
    worlds = [world for world in sync_library() if world.slug == "acute_angle"]
    models = list(
        generate_dataset(
            Generate(name="images", worlds=tuple(each.slug for each in worlds), per_world=20)
        ).dataset.instances.all()
    )
    dataset = Dataset.objects.create(name=slug)
    Instance.objects.bulk_create(
        Instance(
            dataset=dataset,
            key=str(at),
            image_id=models[at % len(models)].image_id,
            question=f"{models[0].question} ({at})",
            options=["yes", "no"],
            answer="yes",
            answer_kind="choice",
            task=f"world-{at // 25}",
            profile=f"profile-{at // 25 % 9}",
            experiment=f"experiment-{at // 25 % 3}",
        )
        for at in range(size)
    )
    names = [f"Simulated {number + 1}" for number in range(reviewers)]
    return create_study(
        NewStudy(slug=slug, dataset=dataset.name, reviewers=tuple(names), stratify_by="experiment")
    )


def links(study: Study) -> list[str]:
    return [reviewer.invite_path for reviewer in study.reviewers.all()]


def reviews(study: Study) -> list[tuple[int, int]]:
    """The item and the reviewer of each verdict."""
    verdicts = Verdict.objects.filter(assignment__item__study=study)
    return list(verdicts.values_list("assignment__item", "assignment__reviewer"))


@contextmanager
def replaying() -> Iterator[Callable[[], int]]:
    """Has the worker replay the whole library, and gives the number of scenes done; 0 if it is no longer running."""
    group = queue_for_each(ReplayFresh(scenes=1000), World.objects.all())
    deadline = time.monotonic() + 60
    while not group.children.filter(done__gt=0).exists():
        if time.monotonic() > deadline:
            raise TimeoutError("No worker has begun the replay.")
        time.sleep(0.2)

    def scenes_done() -> int:
        children = list(group.children.all())
        return sum(job.done for job in children) * any(job.status == Job.Status.RUNNING for job in children)

    try:
        yield scenes_done
    finally:
        cancel(job=group)


@transaction.atomic
def fill(study: Study, *, leave: int) -> None:
    """Stores both reviews of all but `leave` of the instances that still lack one."""
    rng, now, reviewers = random.Random(0), timezone.now(), list(study.reviewers.values_list("pk", flat=True))
    taken = set(Assignment.objects.filter(item__study=study).values_list("item", "reviewer"))
    items = list(study.items.filter(open_slots__gt=0).order_by("pk").values_list("pk", flat=True))[leave:]
    Assignment.objects.bulk_create(
        Assignment(
            item_id=item,
            reviewer_id=reviewer,
            state=Assignment.State.DONE,
            answer="yes" if (right := rng.random() < 0.9) else "no",
            answer_matches=right,
            valid=(valid := rng.random() < 0.95),
            flag_image=not valid,
            seconds=rng.uniform(2, 20),
            answered_at=now,
            submitted_at=now,
        )
        for item in items
        for reviewer in reviewers
        if (item, reviewer) not in taken
    )
    if items:
        Item.objects.filter(study=study, pk__gte=items[0]).update(open_slots=0)


def organiser_cookie() -> str:
    client = Client()
    client.force_login(User.objects.create_superuser("organiser"))
    return f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
