"""Adds instances to a targeted study, a round at a time.

The dataset is read once, into the study's shortlist. A round reads only that and the reviews, so its cost depends on
the budget and not on the dataset. `world_hunt` and `instance_hunt` make the two kinds of shortlist and plan.
"""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Max

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.infrastructure.locks import named_lock
from review.audit import auditing
from review.models import Assignment, Item, Shortlist, Study
from review.models.studies import random_position
from review.params import DrawFresh, PlanRound, RenewShortlist
from review.services import sampling
from review.targeting import fresh, instance_hunt, round_jobs, world_hunt
from review.targeting.plans import Plan, most_items

MOST_READ_AT_ONCE = (
    5000  # instances of a dataset that a reviewer's own request reads again for new model answers
)


def top_up(*, study: Study) -> None:
    """For a reviewer who has run out: the next round, at once or by a job."""
    if round_jobs.wanted_for(study) and study.item_count < most_items(study):
        round_jobs.ask(study=study)
    else:
        add_round(study=study)


def add_round(*, study: Study) -> None:
    """It runs no world code, and plans before it takes the database's write lock."""
    study.refresh_from_db(fields=["item_count"])
    before = study.item_count
    # Reviewers run out together. One plans, and the others wait for that round in place of planning it too.
    with named_lock(f"round of study {study.pk}", waiting=lambda: None):
        study.refresh_from_db(fields=["item_count", "strata"])
        if study.item_count != before:
            return
        plan = _next_plan(study) if study.item_count < most_items(study) else Plan()
        if plan.adds:
            _carry_out(study, plan)
        elif not plan.waiting:
            _wind_up(study)


def may_grow(study: Study) -> bool:
    """Whether more can come: a round is due, or a draw or an answer that is under way may lead to one."""
    if study.item_count >= most_items(study):
        return False
    if study.hunt != Study.Hunt.INSTANCES and world_hunt.awaits_answers(study):
        return True
    if round_jobs.wanted_for(study):
        return fresh.is_drawing(study) or not round_jobs.exhausted(study)
    shortlist = _shortlist(study)
    plan = _plan(study, shortlist)
    return plan.adds or plan.waiting or _has_run_out(study, shortlist)


def is_settled(study: Study) -> bool:
    """Whether a targeted study will add nothing more. The reviews of what it holds may still be to come."""
    if not study.budget or may_grow(study):
        return False
    _wind_up(study)  # the last reviewer may not have come back for more
    return True


def stop(*, study: Study) -> None:
    """Cancels the study's jobs."""
    kinds = (DrawFresh.kind, PlanRound.kind, RenewShortlist.kind)
    for job in Job.objects.filter(kind__in=kinds, params__study=study.pk, status__in=Job.ACTIVE):
        queue.cancel(job=job)


def make_shortlist(*, study: Study) -> Shortlist:
    # Taken first, so that a response which comes during the work leaves the shortlist out of date.
    fields = {"last_response": _last_response()}
    hunt = instance_hunt if study.hunt == Study.Hunt.INSTANCES else world_hunt
    fields |= hunt.make_shortlist(study)._asdict()
    return Shortlist.objects.update_or_create(study=study, defaults=fields)[0]


def _shortlist(study: Study) -> Shortlist:
    return Shortlist.objects.filter(study=study).first() or make_shortlist(study=study)


def _plan(study: Study, shortlist: Shortlist) -> Plan:
    hunt = instance_hunt if study.hunt == Study.Hunt.INSTANCES else world_hunt
    plan: Plan = hunt.plan(study, shortlist.contents)
    return plan


def _next_plan(study: Study) -> Plan:
    shortlist = _with_new_responses(study, _shortlist(study))
    plan = _plan(study, shortlist)
    if not (plan.adds or plan.waiting) and _has_run_out(study, shortlist):
        return _plan(study, make_shortlist(study=study))
    return plan


def _has_run_out(study: Study, shortlist: Shortlist) -> bool:
    """Given that it yields nothing: whether the dataset holds more that the budget could pay for."""
    if shortlist.whole or not study.second_on_doubt:
        return not shortlist.whole
    return instance_hunt.has_room(study)


def _with_new_responses(study: Study, shortlist: Shortlist) -> Shortlist:
    """Models may be evaluated after a study opens. For a large dataset a job catches up, and no round waits for it."""
    last = _last_response()
    if last == shortlist.last_response:
        return shortlist
    # Adding 0 keeps the database from going through the dataset's instances, in place of the new responses.
    new = Response.objects.filter(pk__gt=shortlist.last_response).alias(of=F("instance__dataset") + 0)
    if not new.filter(of=study.dataset_id).exists():
        Shortlist.objects.filter(study=study).update(last_response=last)
    elif not study.dataset.instances.all()[MOST_READ_AT_ONCE:].exists():
        return make_shortlist(study=study)
    else:
        queue.submit(
            RenewShortlist(study=study.pk), label=f"Read the new model answers for the study {study}"
        )
    return shortlist


def _last_response() -> int:
    return int(Response.objects.aggregate(last=Max("pk"))["last"] or 0)


def _carry_out(study: Study, plan: Plan) -> None:
    with transaction.atomic():
        now = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if now.item_count != study.item_count or now.status == Study.Status.CLOSED:
            return
        _release(study, plan.instances)
        for item in plan.second_reviews:
            Item.objects.filter(pk=item).update(open_slots=F("open_slots") + 1, position=random_position())
        if plan.running_low:
            fresh.queue_draws(study=study, version_ids=plan.running_low)


def _release(study: Study, instance_ids: Sequence[int]) -> None:
    """Both shares get random places in one queue, so the order of reviewing marks neither."""
    reserves = study.reserves.filter(instance__in=instance_ids)
    items = []
    for each in sorted(reserves, key=lambda each: each.pk):
        items.append(
            Item(
                study=study,
                instance_id=each.instance_id,
                group=each.group,
                targeted=not each.at_random,
                open_slots=study.reviews_per_item,
            )
        )
        if each.at_random:
            study.strata[each.stratum]["sampled"] += 1
    Item.objects.bulk_create(items, batch_size=2000)
    sampling.show_final_labels(study, Instance.objects.filter(pk__in=instance_ids))
    reserves.delete()
    study.item_count += len(items)
    _count_passed_over(study)
    study.save(update_fields=["item_count", "strata"])


def _count_passed_over(study: Study) -> None:
    """The random share cannot stand for reserves that rulings have dropped, so they count as kept out of the draw."""
    dropped = [pk for pk, by_ruling in sampling.spoilt_reserves(study).items() if by_ruling]
    now = Counter(study.reserves.filter(instance__in=dropped).values_list("stratum", flat=True))
    for name, sizes in study.strata.items():
        if more := now[name] - sizes.get("passed_over", 0):
            sizes["population"] -= more
            sizes |= {"left_out": sizes.get("left_out", 0) + more, "passed_over": now[name]}


def _wind_up(study: Study) -> None:
    """Once a hunt for worlds has nothing to add or to wait for: ends its draws, and records what it found."""
    if study.hunt == Study.Hunt.INSTANCES or world_hunt.awaits_answers(study):
        return
    answers = Assignment.objects.counted().with_blind_answer().filter(item__study=study).count()
    if (outdated := Shortlist.objects.filter(study=study).exclude(audited=answers)).exists():
        fresh.cancel_draws(study=study)
        auditing.refresh(dataset=study.dataset, models=False)
        outdated.update(audited=answers)
