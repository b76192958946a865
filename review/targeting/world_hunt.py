"""Plans the rounds of a hunt for worlds that are wrong throughout: where the doubt about the labels is greatest."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter
from statistics import median_high
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q

from pixelproof.answers import AnswerForm, common_key
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.answer_keys import answer_keys
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.infrastructure.columns import columns
from pixelproof.stats.audit import policy
from review.adjudication.queue import ruled_worlds
from review.audit.gathering import Evidence, gather, hear_people, scene_of
from review.models import Assignment, Item, Study
from review.targeting import fresh, plans

FEWEST_LISTED = 200  # worlds. A study lists one for each instance that it can pay for, if that is more.
_MOST_CLASSES = 60  # of a world; with open answers it may have thousands
_PER_RARE_CLASS = 6
_OF_CLASS = ("pk", "answer_kind", "answer", "version", "task")
_CLASS = tuple(f"instance__{name}" for name in _OF_CLASS)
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
    at_random = study.reserves.filter(at_random=True).values_list(*_CLASS)
    drawn = {about for about, _, _ in _classes_of(study, at_random)}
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
    classes = [row for row in found.classes if row[2] in kept]
    return {
        "version": about.version_id,
        "task": about.task,
        "keyed_classes": classes,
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
        worlds[about] = Evidence(_stored_classes(each), options=[each["options"]], unlisted=each["unlisted"])
        worlds[about].lift, stock[about] = (
            each["lift"],
            {label: list(ids) for label, ids in each["stock"].items()},
        )
    drawn = fresh.drawn_for(study).filter(pk__gt=contents["last_instance"])
    classes = {}
    for about, label, (pk, kind, *_, family) in _classes_of(study, drawn.values_list(*_OF_CLASS, "family")):
        classes[pk] = about, label
        if found := worlds.get(about):
            found.classes.append((family, kind, label, 1))
    for _, pk in sorted(study.reserves.filter(instance__in=list(classes)).values_list("pk", "instance")):
        about, label = classes[pk]
        stock.setdefault(about, {}).setdefault(label, []).append(pk)
    return worlds, stock


def _stored_classes(world: dict[str, Any]) -> list[tuple[str, str, str, int]]:
    """Releases up to 0.3.0 stored each answer, and named its class by the answer's kind alone."""
    if "keyed_classes" in world:
        return list(map(tuple, world["keyed_classes"]))
    return [
        (family, kind, common_key(answer, kind) or AnswerForm(kind).key(answer), size)
        for family, kind, answer, size in world["classes"]
    ]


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
    read = columns(study.reserves.filter(at_random=False), *_CLASS, "instance__scene_key", "pk")
    rows = sorted(zip(*read, strict=True), key=itemgetter(-1))
    for about, label, (instance, *_, scene_key, _) in _classes_of(study, rows):
        if (about, scene_of(instance, scene_key)) not in answered:
            stock[about].setdefault(label, []).append(instance)
    return stock


def _asked(study: Study) -> tuple[dict[Subject, Counter[str]], Counter[Subject]]:
    answered = Exists(Assignment.objects.counted().with_blind_answer().filter(item=OuterRef("pk")))
    items = study.items.filter(role=Item.Role.REGULAR).annotate(answered=answered, skipped=_SKIPPED)
    asked: dict[Subject, Counter[str]] = defaultdict(Counter)
    unanswered: Counter[Subject] = Counter()
    for about, label, row in _classes_of(study, items.values_list(*_CLASS, "answered", "skipped")):
        asked[about][label] += 1
        unanswered[about] += not any(row[-2:])
    return asked, unanswered


def _classes_of(study: Study, rows: Iterable[Sequence[Any]]) -> list[tuple[Subject, str, Sequence[Any]]]:
    """Each row, which begins with `_OF_CLASS`, after its world and its answer class."""
    rows = list(rows)
    ids, kinds, answers = (list(map(itemgetter(at), rows)) for at in range(3))
    world = cache(lambda version, task: subject(version_id=version, dataset_id=study.dataset_id, task=task))
    keys = answer_keys(ids, kinds, answers)
    return [(world(*row[3:5]), key, row) for row, key in zip(rows, keys, strict=True)]
