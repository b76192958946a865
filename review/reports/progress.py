"""How far a study is, for every page, command and file. It holds no result, so watching it is no look at them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.db.models import Count, F, Max, Q, Sum

from pixelproof.errors import first_few
from pixelproof.markup import counted
from review.models import Assignment, Item, Reviewer, Study
from review.services import joining

State = Assignment.State
_UNFINISHED = (*Assignment.HELD, State.ANSWERED)


class Stage(StrEnum):
    UNDER_WAY = "under way"
    STUCK = "stuck"  # it cannot finish unless the organiser acts
    SETTLED = "settled"  # it wants no more reviews, and has not been closed
    CLOSED = "closed"


@dataclass(frozen=True)
class Progress:
    """A review is finished work on an instance: no practice item or check, and not by an excluded reviewer."""

    items: int
    complete: int
    reviews: int
    reviews_wanted: int
    in_hand: int  # on a reviewer's screen, next in their line, or answered and waiting for its verdict
    skips: int
    answered: int = 0  # of those in hand. With a reveal batch, these come well before the first review
    stage: Stage = Stage.UNDER_WAY
    status: str = Study.Status.OPEN
    advice: str = ""  # for a study that is stuck or settled
    by_reviewer: dict[int, Counter[str]] = field(default_factory=dict)  # each one's assignments by state

    @property
    def label(self) -> str:
        unopened = self.stage == Stage.UNDER_WAY and self.status != Study.Status.OPEN
        return Study.Status(self.status).label if unopened else self.stage.capitalize()

    @property
    def tone(self) -> str:
        if self.stage == Stage.STUCK:
            return "bad"
        return "good" if self.status == Study.Status.OPEN else "warn"

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "by_reviewer"}

    def __str__(self) -> str:
        waiting = f", {counted(self.answered, 'answer')} waiting for a verdict" if self.answered else ""
        return (
            f"{self.reviews:,} of {counted(self.reviews_wanted, 'review')}{waiting}, "
            f"{counted(self.complete, 'instance')} done"
        )


def progress(study: Study) -> Progress:
    return progress_of_each([study])[0]


def progress_of_each(studies: Sequence[Study]) -> list[Progress]:
    """In the same few queries for any number. Only a study that may be stuck or settled takes more."""
    people: dict[int, list[Reviewer]] = defaultdict(list)
    for person in Reviewer.objects.filter(study__in=studies):
        people[person.study_id].append(person)
    items = Item.objects.filter(study__in=studies)
    side = items.filter(role__in=[Item.Role.PRACTICE, Item.Role.CHECK])
    work = Assignment.objects.filter(reviewer__study__in=studies).exclude(item__in=side)
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    for reviewer, state, count in work.values_list("reviewer", "state").annotate(Count("pk")):
        tallies[reviewer][state] = count
    per_item = (
        work.filter(state=State.DONE, reviewer__excluded_at=None).values("item").annotate(n=Count("pk"))
    )
    full = per_item.filter(n__gte=Max("reviewer__study__reviews_per_item")).values("item")
    complete = dict(Item.objects.filter(pk__in=full).values_list("study").annotate(Count("pk")))
    open_slots = dict(items.filter(open_slots__gt=0).values_list("study").annotate(Sum("open_slots")))

    def of(study: Study) -> Progress:
        own = people[study.pk]
        by_reviewer = {each.pk: tallies[each.pk] for each in own}
        states = sum((tallies[each.pk] for each in own if not each.excluded_at), Counter[str]())
        stage, advice = _stage(study, own, by_reviewer, states, open_slots.get(study.pk, 0))
        return Progress(
            items=study.item_count,
            complete=complete.get(study.pk, 0),
            reviews=states[State.DONE],
            reviews_wanted=study.reviews_wanted,
            in_hand=sum(states[state] for state in _UNFINISHED),
            skips=states[State.SKIPPED],
            answered=states[State.ANSWERED],
            stage=stage,
            status=study.status,
            advice=advice,
            by_reviewer=by_reviewer,
        )

    return list(map(of, studies))


def _stage(
    study: Study,
    people: list[Reviewer],
    by_reviewer: dict[int, Counter[str]],
    states: Counter[str],
    open_slots: int,
) -> tuple[Stage, str]:
    if study.status in (Study.Status.CLOSED, Study.Status.CREATING):
        return (Stage.CLOSED if study.status == Study.Status.CLOSED else Stage.UNDER_WAY), ""
    if not open_slots and not any(states[state] for state in _UNFINISHED):
        if not study.budget or _has_stopped_growing(study):
            has_all = states[State.DONE] >= study.reviews_wanted
            why = "It has all its reviews." if has_all else "It has nothing more to ask."
            return Stage.SETTLED, f"{why} Close it, then rule on what was flagged."
        open_slots = study.reviews_per_item  # at least, in the round that is due
    owing = [each for each in people if by_reviewer[each.pk][State.ANSWERED] and not each.excluded_at]
    gone = [each for each in owing if each.status != "active"]
    if not (gone or open_slots or any(states[state] for state in Assignment.HELD)):
        idle = joining.idle(study, owing)
        gone = idle if len(idle) == len(owing) else []
    if gone:
        names = ", ".join(first_few([each.name for each in gone]))
        return Stage.STUCK, (
            f"It waits for verdicts on answers locked by {names}. Dismiss whoever will not be back, and their "
            "instances go to others."
        )
    active = [each for each in people if each.status == "active"]
    joined = sum(bool(each.joined_at) for each in active)
    problem = _lack_of_people(study, active, by_reviewer, open_slots, max(0, study.max_participants - joined))
    if problem and joined:  # replacements may yet take the places of those who have left
        problem = _lack_of_people(study, active, by_reviewer, open_slots, joining.free_places(study))
    return (Stage.STUCK, problem) if problem else (Stage.UNDER_WAY, "")


def _has_stopped_growing(study: Study) -> bool:
    from review.targeting import rounds  # noqa: PLC0415 - most studies can do without its NumPy and Celery

    return rounds.is_settled(study)


def _lack_of_people(
    study: Study, active: list[Reviewer], by_reviewer: dict[int, Counter[str]], open_slots: int, to_come: int
) -> str:
    """Why these reviewers, and so many more by the open link, cannot fill the open slots. Empty if they can."""
    cap = study.max_items_per_reviewer
    remedy = "Add a reviewer" + (", allow more participants" if study.max_participants else "")
    remedy += (", raise the cap" if cap else "") + ", or close the study as it is."
    able = [each.pk for each in active]
    if cap:
        room = {pk: cap - sum(by_reviewer[pk][state] for state in (*_UNFINISHED, State.DONE)) for pk in able}
        able = [pk for pk in able if room[pk] > 0]
        if (short := open_slots - sum(room[pk] for pk in able) - to_come * cap) > 0:
            lacking = ("at least " if study.budget else "") + counted(short, "review")
            return f"Even if everyone reaches their cap, it will be {lacking} short. {remedy}"
    pool = len(able) + to_come
    if open_slots and not pool:
        return f"Nobody is left to review. {remedy}"
    free = study.items.filter(open_slots__gt=0)
    if (
        pool >= study.reviews_per_item + study.second_on_doubt
    ):  # then only a skip can leave too few for an item
        if not any(by_reviewer[pk][state] for pk in able for state in (State.SKIPPED, State.ABANDONED)):
            return ""
        passed = Assignment.objects.filter(reviewer__in=able, state__in=[State.SKIPPED, State.ABANDONED])
        free = free.filter(pk__in=passed.values("item"))
    met = Count(
        "assignments", filter=Q(assignments__reviewer__in=able) & ~Q(assignments__state=State.EXPIRED)
    )
    if stranded := free.annotate(needs=F("open_slots") + met).filter(needs__gt=pool).count():
        return f"Too few people are left who can review {counted(stranded, 'instance')}. {remedy}"
    return ""
