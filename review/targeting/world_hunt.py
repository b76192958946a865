"""Plans the rounds of a hunt for worlds that are wrong throughout: where the doubt about the labels is greatest."""

import random
from collections import Counter, defaultdict
from functools import cache, partial
from statistics import median_high
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.infrastructure.columns import columns
from pixelproof.stats.audit import policy
from review.adjudication.queue import ruled_worlds
from review.audit import answer_classes
from review.audit.gathering import Evidence, gather, hear_people, scene_of
from review.models import Assignment, Item, Study
from review.targeting import fresh, plans

FEWEST_LISTED = 200  # worlds. A study lists one for each instance that it can pay for, if that is more.
_MOST_CLASSES = 60  # of a world; with open answers it may have thousands
_PER_RARE_CLASS = 6
_CLASS = tuple(f"instance__{name}" for name in ("version", "task", "answer", "answer_kind"))
_SKIPPED = Exists(Assignment.objects.filter(item=OuterRef("pk"), state=Assignment.State.SKIPPED))
_Stock = dict[str, list[int]]  # instances by answer class, in the order of their use


def make_shortlist(study: Study) -> plans.Listed:
    """Reads the whole dataset, and keeps what no review can change: the labels, the models' doubts and the stock."""
    last_instance = Instance.objects.aggregate(last=Max("pk"))["last"] or 0
    worlds, ruled = gather(study.dataset), ruled_worlds(study)
    stock, (asked, unanswered) = _stock(study, worlds), _asked(study)
    rng = random.Random(study.seed)
    priorities = {
        about: (
            max(_target(found, stock[about], asked[about], unanswered[about]).choices, default=(0,))[0],
            rng.random(),
        )
        for about, found in worlds.items()
        if about not in ruled
    }
    order, most = (
        sorted(priorities, key=priorities.__getitem__, reverse=True),
        max(FEWEST_LISTED, plans.most_items(study)),
    )
    # The random share may cast doubt on a world that had none.
    drawn = {_class_of(study, *row)[0] for row in study.reserves.filter(at_random=True).values_list(*_CLASS)}
    listed = {*order[:most], *drawn, *(about for about in asked if asked[about]), *ruled}
    contents = {
        "worlds": [_listed(about, found, stock[about]) for about, found in worlds.items() if about in listed],
        "at_random": plans.random_order(study),
        "last_instance": last_instance,
    }
    whole = not any(priorities[about][0] for about in order[most:] if about not in listed)
    return plans.Listed(contents, len(listed & worlds.keys()), whole)


def _listed(about: Subject, found: Evidence, stock: _Stock) -> dict[str, Any]:
    shares, common = found.labels.shares, found.labels.common
    ranked = sorted(
        shares,
        key=lambda each: (each not in common, -found.lift.get(each, 1), not stock.get(each), -shares[each]),
    )
    kept = set(ranked[:_MOST_CLASSES]) | {look.recorded for look in found.looks}
    classes = [row for row in found.classes if answer_classes.label(row[2], row[1]) in kept]
    return {
        "version": about.version_id,
        "task": about.task,
        "classes": classes,
        "unlisted": sum(row[3] for row in found.classes) - sum(row[3] for row in classes),
        "options": median_high(found.options or [0]),
        "lift": found.lift,
        "stock": {
            label: ids[: policy.MOST_PER_WORLD if label in common or len(stock) < 10 else _PER_RARE_CLASS]
            for label, ids in stock.items()
            if label in kept
        },
    }


def plan(study: Study, contents: dict[str, Any]) -> plans.Plan:
    ruled = ruled_worlds(study)
    worlds, stock = _restored(study, contents)
    worlds = {about: found for about, found in worlds.items() if about not in ruled}
    hear_people(study.dataset, worlds)
    taken = plans.unavailable(study)
    for about, found in worlds.items():
        used = {asked.pk for asked, _ in found.people}
        for ids in stock[about].values():
            ids[:] = [pk for pk in ids if pk not in taken and pk not in used]
    asked, unanswered = _asked(study)
    targets = {
        about: _target(found, stock[about], asked[about], unanswered[about])
        for about, found in worlds.items()
    }
    at_random = [pk for pk in contents["at_random"] if pk not in taken]
    budget = plans.budget_of(study, random_left=len(at_random))
    planned = policy.plan_round(list(targets.values()), budget, random.Random(f"{study.seed} {budget.spent}"))
    order = list(targets)
    chosen = [stock[order[position]][label].pop(0) for position, label in planned.targeted]

    can_draw = fresh.can_draw(study)
    wanted = [about for about, target in targets.items() if about.version_id and target.wanted]
    low = [
        (worlds[about].priority, about.version_id or 0)
        for about in wanted
        if can_draw(about.version_id or 0) and _is_low(stock[about], worlds[about])
    ]
    return plans.Plan(
        chosen + at_random[: planned.at_random],
        running_low=[version for _, version in sorted(low, reverse=True)[: policy.round_size(len(targets))]],
        waiting=not fresh.being_drawn(study).isdisjoint(about.version_id for about in wanted),
    )


def awaits_answers(study: Study) -> bool:
    """Everyone may have skipped an instance, so a free place on one promises no answer."""
    held = Exists(Assignment.objects.filter(item=OuterRef("pk"), state__in=Assignment.HELD))
    return study.items.filter(held | Q(~_SKIPPED, open_slots__gt=0), role=Item.Role.REGULAR).exists()


def _restored(
    study: Study, contents: dict[str, Any]
) -> tuple[dict[Subject, Evidence], dict[Subject, _Stock]]:
    """The shortlist's worlds, with the instances that have been drawn for them since."""
    worlds, stock = {}, {}
    for each in contents["worlds"]:
        about = subject(version_id=each["version"], dataset_id=study.dataset_id, task=each["task"])
        worlds[about] = Evidence(
            list(map(tuple, each["classes"])), options=[each["options"]], unlisted=each["unlisted"]
        )
        worlds[about].lift, stock[about] = (
            each["lift"],
            {label: list(ids) for label, ids in each["stock"].items()},
        )
    drawn = fresh.drawn_for(study).filter(pk__gt=contents["last_instance"])
    rows: dict[int, list[Any]] = {
        pk: row for pk, *row in drawn.values_list("pk", "family", "version", "task", "answer", "answer_kind")
    }
    for family, version, task, answer, kind in rows.values():
        if found := worlds.get(_class_of(study, version, task, answer, kind)[0]):
            found.classes.append((family, kind, answer, 1))
    for _, pk in sorted(study.reserves.filter(instance__in=list(rows)).values_list("pk", "instance")):
        about, label = _class_of(study, *rows[pk][1:])
        stock.setdefault(about, {}).setdefault(label, []).append(pk)
    return worlds, stock


def _target(found: Evidence, stock: _Stock, asked: Counter[str], unanswered: int) -> policy.WorldInPlay:
    return policy.WorldInPlay(
        found.finding, found.lift, {label: len(ids) for label, ids in stock.items()}, asked, unanswered
    )


def _is_low(stock: _Stock, evidence: Evidence) -> bool:
    """Early enough that the next round need not wait for the draw."""
    left = sum(map(len, stock.values()))
    return left < policy.MOST_PER_ROUND or not all(stock.get(label) for label in evidence.labels.common)


def _stock(study: Study, worlds: dict[Subject, Evidence]) -> dict[Subject, _Stock]:
    """The reserves by world. A scene that was answered elsewhere tells nothing new, and is left out."""
    answered = {(about, asked.scene) for about, found in worlds.items() for asked, _ in found.people}
    stock: dict[Subject, _Stock] = defaultdict(dict)
    class_of = cache(partial(_class_of, study))
    read = columns(study.reserves.filter(at_random=False), "pk", "instance", "instance__scene_key", *_CLASS)
    for _, instance, scene_key, *fields in sorted(zip(*read, strict=True)):
        about, label = class_of(*fields)
        if (about, scene_of(instance, scene_key)) not in answered:
            stock[about].setdefault(label, []).append(instance)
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
    return subject(version_id=version, dataset_id=study.dataset_id, task=task), answer_classes.label(
        answer, kind
    )
