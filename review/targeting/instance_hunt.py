"""Plans the rounds of a hunt for single faulty instances: down the ranking, as the reviews so far have changed it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Q

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import EarlierRulings
from pixelproof.infrastructure.columns import columns
from pixelproof.stats.suspects import hunt, rates
from pixelproof.stats.suspects.rates import Clues
from review.models import Assignment, Item, Study
from review.suspects.clues import DatasetClues, Heard, Scope, as_reviewed, is_in_question, read_reviews
from review.targeting import plans

State = Assignment.State
FEWEST_LISTED = 3000
_LISTED_PER_REVIEW = 6  # room for the reviews to change which tasks and labels are worth the most


class _Seconds(NamedTuple):
    items: list[int]  # those that need a second review now
    spent: int  # reviews that are done or promised, with those
    room: int  # how many more instances the budget can pay for
    waiting: bool  # a first review is still to come


def make_shortlist(study: Study) -> plans.Listed:
    """Reads the whole dataset. Other studies' reviews are summed up here, so that a round reads only its own."""
    found = DatasetClues(study.dataset, Scope(EarlierRulings(rows_at=study.created_at)))
    heard = found.heard(~Q(item__study=study))
    belief = found.learn(heard)
    by_rate, earlier = belief.summed_up(found.weighed.by_rate, found.reviewed(heard))
    clues = belief.with_labels(found.clues)
    clues.earlier[list(heard)] *= earlier

    # What an earlier hunt has flagged is found already, and waits for an adjudicator.
    hunts = set(study.dataset.studies.filter(hunt=Study.Hunt.INSTANCES).values_list("pk", flat=True))
    wanted = found.in_question.copy()
    wanted[
        [at for at, each in heard.items() if each.faulty and any(r.study in hunts for r in each.reviews)]
    ] = False
    reserves = sorted(zip(*columns(study.reserves.filter(at_random=False), "pk", "instance"), strict=True))
    stock = found.places(instance for _, instance in reserves)
    stock = stock[wanted[stock]]
    most = max(FEWEST_LISTED, _LISTED_PER_REVIEW * plans.most_items(study))
    listed = stock[hunt.shortlist(rates.learn(by_rate, found.reviewed({})), clues.of(stock), most)]

    at_random = plans.random_order(study)
    others = found.places([*at_random, *study.items.values_list("instance", flat=True)])
    places = np.concatenate([listed, others])
    kept = clues.of(places)
    tasks, numbers = np.unique(kept.task, return_inverse=True)
    contents = {
        "ids": found.ids[places].tolist(),
        "candidates": len(listed),  # they come first
        "at_random": at_random,
        "models": len(found.weighed.weights),  # for the write-up
        "clues": [column.tolist() for column in (numbers, kept.ratio, kept.sign, kept.earlier)],
        "labels": kept.label.tolist(),
        "by_rate": by_rate[tasks].round(4).tolist(),
    }
    return plans.Listed(contents, len(listed), whole=len(listed) == len(stock))


def plan(study: Study, contents: dict[str, Any]) -> plans.Plan:
    heard = read_reviews(study.dataset, Q(item__study=study))
    taken = plans.unavailable(study)
    at_random = [pk for pk in contents["at_random"] if pk not in taken]
    budget, waiting = plans.budget_of(study, random_left=len(at_random)), False
    seconds: list[int] = []
    if study.second_on_doubt:
        seconds, spent, room, waiting = _second_reviews(study, heard)
        budget = replace(budget, spent=spent, total=spent + room)
    for_doubt, by_lot = hunt.round_sizes(budget)
    likeliest = _still_in_question(study, _ranking(contents, heard, taken))
    chosen = list(islice(likeliest, for_doubt))
    # Once nothing is left to suspect, what was set apart fills the round.
    return plans.Plan(chosen + at_random[: by_lot + for_doubt - len(chosen)], seconds, waiting=waiting)


def has_room(study: Study) -> bool:
    """For a study with second reviews: whether its budget can pay for another instance."""
    return _second_reviews(study, read_reviews(study.dataset, Q(item__study=study))).room > 0


def _ranking(contents: dict[str, Any], heard: dict[int, Heard], taken: set[int]) -> list[int]:
    ids = np.array(contents["ids"], np.int64)
    task, *others = contents["clues"]
    labels = np.array(contents.get("labels", [0] * len(task)), np.int64)  # version 0.3 stored none
    clues = Clues(np.array(task, np.int64), labels, *(np.array(column, float) for column in others))
    seen = np.flatnonzero(np.isin(ids, list(heard)))
    reviewed = as_reviewed(clues.of(seen), [heard[pk] for pk in ids[seen].tolist()])
    belief = rates.learn(np.array(contents["by_rate"]).reshape(-1, len(rates.RATES)), reviewed)
    left = np.flatnonzero(~np.isin(ids[: contents["candidates"]], list(taken)))
    return list(ids[left[hunt.likeliest(belief, clues.of(left), len(left))]].tolist())


def _still_in_question(study: Study, ids: Iterable[int]) -> Iterator[int]:
    """Passes over those that a ruling has settled since the shortlist was made."""
    left, size = iter(ids), 2 * hunt.ROUND
    while some := list(islice(left, size)):
        among = Instance.objects.filter(pk__in=some)
        kept = {
            row.id for row, label in Labels(study.dataset, among).each(among) if is_in_question(row, label)
        }
        yield from (pk for pk in some if pk in kept)
        size = 500


def _second_reviews(study: Study, heard: dict[int, Heard]) -> _Seconds:
    """A review is held back for each first review that is still to come, so that no doubt goes without its second."""
    gone = (State.EXPIRED, State.SKIPPED, State.ABANDONED)
    live = Q(assignments__reviewer__excluded_at=None) & ~Q(assignments__state__in=gone)
    items = study.items.filter(role=Item.Role.REGULAR).annotate(
        claimed=Count("assignments", filter=live),
        skips=Count("assignments", filter=Q(assignments__state=State.SKIPPED)),
    )
    left, doubted, held_back, waiting = study.budget or 0, [], 0, False
    for pk, instance, free, claimed, skips, withdrawn in items.values_list(
        "pk", "instance", "open_slots", "claimed", "skips", "withdrawn"
    ):
        left -= free + claimed
        said = heard.get(instance, Heard())
        if withdrawn or free + claimed > 1 or said.ruled_faulty is not None:
            continue
        if any(review.doubts for review in said.reviews):
            doubted.append(pk)
        elif not said.verdicts:
            held_back += 1
            waiting |= bool(claimed or not skips)  # everyone may have skipped it
    seconds = doubted[: max(0, left)]
    left -= len(seconds)
    return _Seconds(seconds, (study.budget or 0) - left, max(0, left - held_back) // 2, waiting)
