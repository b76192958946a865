"""How far a study is. It holds no result, so watching it is no look at them."""

from dataclasses import dataclass

from django.db.models import Count

from review.models import Assignment, Study

State = Assignment.State


@dataclass(frozen=True)
class Progress:
    items: int
    complete: int
    reviews: int
    reviews_wanted: int
    in_hand: int  # on a reviewer's screen, or next in their line
    skips: int


def progress(study: Study) -> Progress:
    counted = Assignment.objects.counted().filter(item__study=study)
    states = dict(counted.values_list("state").annotate(Count("pk")))
    per_item = counted.filter(state=State.DONE).values("item").annotate(reviews=Count("pk"))
    return Progress(
        items=study.item_count,
        complete=per_item.filter(reviews__gte=study.reviews_per_item).count(),
        reviews=states.get(State.DONE, 0),
        reviews_wanted=study.reviews_wanted,
        in_hand=sum(states.get(state, 0) for state in (*Assignment.HELD, State.ANSWERED)),
        skips=states.get(State.SKIPPED, 0),
    )
