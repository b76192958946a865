"""Adds instances to a targeted study, a round at a time, where the doubt about a world's labels is greatest."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.apps.console.columns import columns
from pixelproof.apps.console.locks import named_lock
from pixelproof.stats.audit import policy
from review.adjudication.queue import ruled_worlds
from review.audit import spelling
from review.audit.gathering import Evidence, gather, scene_of
from review.models import Assignment, Item, Reserve, Study
from review.services import fresh, round_jobs

State = Assignment.State
_CLASS = tuple(f"instance__{name}" for name in ("version", "task", "answer", "answer_kind"))
_SKIPPED = Exists(Assignment.objects.filter(item=OuterRef("pk"), state=State.SKIPPED))


@dataclass(frozen=True)
class _Plan:
    reserves: list[int]
    running_low: list[int]  # world versions that need fresh instances


def top_up(*, study: Study) -> None:
    """For a reviewer who has run out: the next round, at once or by a job."""
    if not round_jobs.wanted_for(study):
        add_round(study=study)
    elif study.item_count < _most_items(study):
        round_jobs.ask(study=study)


def add_round(*, study: Study) -> None:
    """It runs no world code, and plans before it takes the database's write lock."""
    study.refresh_from_db(fields=["item_count"])
    before = study.item_count
    # Reviewers run out together. One plans, and the others wait for that round in place of planning it too.
    with named_lock(f"round of study {study.pk}", waiting=lambda: None):
        study.refresh_from_db(fields=["item_count", "strata"])
        if study.item_count == before:
            _carry_out(study, _plan(study))


def _carry_out(study: Study, plan: _Plan) -> None:
    if not (plan.reserves or plan.running_low):
        return
    with transaction.atomic():
        now = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if now.item_count == study.item_count:  # else another reviewer's request has just added a round
            _release(study, plan.reserves)
            fresh.queue_draws(study=study, version_ids=plan.running_low)


def may_grow(study: Study) -> bool:
    """Whether more can come: a round is due, a draw is under way, or an answer to come may reopen a world."""
    if study.item_count >= _most_items(study):
        return False
    held = Exists(Assignment.objects.filter(item=OuterRef("pk"), state__in=Assignment.HELD))
    # Everyone may have skipped an instance, so a free place on one promises no answer.
    if study.items.filter(held | Q(~_SKIPPED, open_slots__gt=0), role=Item.Role.REGULAR).exists():
        return True
    if fresh.is_drawing(study):
        return True
    if round_jobs.wanted_for(study):
        return not round_jobs.exhausted(study)
    plan = _plan(study)
    return bool(plan.reserves or plan.running_low)


def _most_items(study: Study) -> int:
    return (study.budget or 0) // study.reviews_per_item


def _plan(study: Study) -> _Plan:
    if study.item_count >= _most_items(study):
        return _Plan([], [])
    ruled = ruled_worlds(study)
    worlds = {about: found for about, found in gather(study.dataset).items() if about not in ruled}
    stock, (asked, unanswered) = _stock(study, worlds), _asked(study)
    targets = {
        about: policy.Target(
            finding=found.finding,
            lift=found.lift,
            stock={label: len(ids) for label, ids in stock[about].items()},
            asked=asked[about],
            unanswered=unanswered[about],
        )
        for about, found in worlds.items()
    }
    at_random = list(study.reserves.filter(at_random=True).order_by("pk").values_list("pk", flat=True))
    sampled = sum(stratum["sampled"] for stratum in study.strata.values())
    budget = policy.Budget(_most_items(study), study.random_share, study.item_count, sampled, len(at_random))
    planned = policy.plan_round(list(targets.values()), budget, random.Random(f"{study.seed} {budget.spent}"))
    order = list(targets)
    taken = [stock[order[position]][label].pop() for position, label in planned.targeted]

    can_draw = fresh.can_draw(study)
    low = [
        (worlds[about].priority, about.version_id)
        for about, target in targets.items()
        if about.version_id and target.wanted and can_draw(about.version_id)
        if _is_low(stock[about], worlds[about])
    ]
    running_low = [version for _, version in sorted(low, reverse=True)[: policy.round_size(len(targets))]]
    return _Plan(taken + at_random[: planned.at_random], running_low)


def _is_low(stock: dict[str, list[int]], evidence: Evidence) -> bool:
    """Early enough that the next round need not wait for the draw."""
    left = sum(map(len, stock.values()))
    return left < policy.MOST_PER_ROUND or not all(stock.get(label) for label in evidence.labels.common)


def _stock(study: Study, worlds: dict[Subject, Evidence]) -> dict[Subject, dict[str, list[int]]]:
    """The reserves by world and answer class, the next one last. A scene answered elsewhere tells nothing new."""
    answered = {(about, asked.scene) for about, found in worlds.items() for asked, _ in found.people}
    stock: dict[Subject, dict[str, list[int]]] = defaultdict(dict)
    rows = study.reserves.filter(at_random=False)
    class_of = cache(partial(_class_of, study))
    read = columns(rows, "pk", "instance", "instance__scene_key", *_CLASS)
    for pk, instance, scene_key, *fields in sorted(zip(*read, strict=True), reverse=True):
        about, label = class_of(*fields)
        if (about, scene_of(instance, scene_key)) not in answered:
            stock[about].setdefault(label, []).append(pk)
    return stock


def _asked(study: Study) -> tuple[dict[Subject, Counter[str]], Counter[Subject]]:
    answered = Exists(Assignment.objects.counted().with_blind_answer().filter(item=OuterRef("pk")))
    items = study.items.filter(role=Item.Role.REGULAR).annotate(answered=answered, skipped=_SKIPPED)
    asked: dict[Subject, Counter[str]] = defaultdict(Counter)
    unanswered: Counter[Subject] = Counter()
    for row in items.values_list("answered", "skipped", *_CLASS).iterator():
        about, label = _class_of(study, *row[2:])
        asked[about][label] += 1
        unanswered[about] += not any(row[:2])
    return asked, unanswered


def _class_of(study: Study, *row: Any) -> tuple[Subject, str]:
    version, task, answer, kind = row
    return subject(version_id=version, dataset_id=study.dataset_id, task=task), spelling.label(answer, kind)


def _release(study: Study, reserve_ids: list[int]) -> None:
    """Both shares get random places in one queue, so the order of reviewing marks neither."""
    reserves = Reserve.objects.filter(pk__in=reserve_ids)
    items = []
    for each in reserves:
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
    reserves.delete()
    study.item_count += len(items)
    study.save(update_fields=["item_count", "strata"])
