"""The instances of a study that want a ruling."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Max, Q, QuerySet

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Dataset, Standing
from pixelproof.apps.catalog.services.standings import Subject, subject
from review.models import Assignment, Study


@dataclass(frozen=True)
class Case:
    id: int  # the instance's
    key: str
    world: Subject
    recorded_answer: str
    flagged_by: int
    agreed_answer: str | None  # what the reviewers agree on, against the recorded answer
    ruling: str
    world_ruling: str  # empty too where the world's ruling does not settle this case
    same_answers: tuple[str, ...] = ()  # what reviewers said differs from the recorded answer only in form

    @property
    def waiting(self) -> bool:
        return not (self.ruling or self.world_ruling)


def ruled_worlds(study: Study) -> dict[Subject, Standing]:
    rows = Standing.objects.exclude(ruling="").filter(Q(dataset=study.dataset_id) | Q(dataset=None))
    return {Subject(row.version_id, row.dataset_id, row.task): row for row in rows}


def cases(study: Study) -> list[Case]:
    """Ruled ones too, so that a ruling never moves a case. The worlds with the most cases come first."""
    found = [case for _, case in _cases(Q(item__study=study))]
    sizes = Counter(case.world for case in found)
    return sorted(found, key=lambda c: (-sizes[c.world], c.world.task, c.world.version_id or 0, c.id))


def waiting_by_study(studies: QuerySet[Study]) -> Counter[str]:
    """How many cases wait in each study, by slug. Of an unclosed study, that is a look at its results."""
    found = _cases(Q(item__study__in=studies, item__instance__ruling=""))
    return Counter(slug for slug, case in found if case.waiting)


def cases_of_dataset(dataset: Dataset) -> list[Case]:
    """Those of every study, ruled on or not."""
    return [case for _, case in _cases(Q(item__instance__dataset=dataset))]


def _cases(among: Q) -> Iterator[tuple[str, Case]]:
    of_instance = ("id", "key", "version", "dataset", "task", "answer", "answer_kind", "options", "ruling")
    rows = (
        Assignment.objects.counted()
        .filter(among, Q(valid=False) | Q(answer_matches=False), state=Assignment.State.DONE)
        .values_list(
            *("valid", "answer", "answer_matches", "same_answer", "submitted_at"),
            *("item__study__slug", "item__study__reviews_per_item"),
            *(f"item__instance__{name}" for name in of_instance),
        )
    )
    doubts: dict[tuple[str, int], list[Any]] = defaultdict(list)
    for row in rows:
        doubts[row[5], row[7]].append(row)
    ruled = Standing.objects.exclude(ruling="").annotate(at=Max("rulings__at"))
    rulings = {
        Subject(*row[:3]): row
        for row in ruled.values_list("version", "dataset", "task", "ruling", "corrections", "at", named=True)
    }
    for own in doubts.values():
        slug, wanted, pk, key, version, dataset, task, recorded, kind, options, ruling = own[0][5:]
        against = [
            (answer, same) for _, answer, matches, same, *_ in own if answer is not None and not matches
        ]
        agreed = majority([answer for answer, _ in against], out_of=wanted, kind=kind, options=options)
        claimed = tuple(dict.fromkeys(answer for answer, same in against if same))
        if (flagged := sum(not valid for valid, *_ in own)) or agreed is not None or claimed:
            world = subject(version_id=version, dataset_id=dataset, task=task)
            of_world = _settling(rulings.get(world), recorded, raised_at=max(row[4] for row in own))
            yield slug, Case(pk, key, world, recorded, flagged, agreed, ruling, of_world, claimed)


def _settling(standing: Any, recorded: str, *, raised_at: datetime) -> str:
    """The world's ruling, unless it was made before the doubt was raised and leaves the instance as it was.

    A ruling that was imported with its dataset has no time, and came before every review here.
    """
    if standing is None:
        return ""
    acts_on_it = standing.ruling == Standing.Ruling.REJECTED or recorded in standing.corrections
    return str(standing.ruling) if acts_on_it or (standing.at and standing.at >= raised_at) else ""


def majority(given: Sequence[str], *, out_of: int, kind: str, options: Sequence[str]) -> str | None:
    """The answer that was given at least twice, and more than half the time."""
    if len(given) < 2:
        return None
    form, alike = AnswerForm(kind, tuple(options)), defaultdict(list)
    for answer in given:
        alike[form.key(answer)].append(answer)
    most = max(alike.values(), key=len)
    return most[0] if len(most) >= 2 and 2 * len(most) > out_of else None


def next_waiting(queue: Sequence[Case], *, after: int | None = None) -> Case | None:
    """It goes round to the start, where cases that were passed over wait."""
    start = next((at + 1 for at, case in enumerate(queue) if case.id == after), 0)
    return next((case for case in (*queue[start:], *queue[:start]) if case.waiting), None)


def by_world(queue: Iterable[Case]) -> dict[Subject, list[Case]]:
    worlds = defaultdict(list)
    for case in queue:
        worlds[case.world].append(case)
    return dict(worlds)
