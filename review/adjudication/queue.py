"""The instances of a study that want a ruling."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q, QuerySet

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.copies import find_copies
from pixelproof.apps.catalog.services.label_rows import label_rows
from pixelproof.apps.catalog.services.standings import Subject
from review.models import Assignment, Study


@dataclass(frozen=True)
class Case:
    id: int  # the instance's
    key: str
    world: Subject
    recorded_answer: str
    flagged_by: int
    agreed_answer: str | None  # what the reviewers agree on, against the recorded answer
    ruling: str  # on the instance, or else on a copy of it
    world_ruling: str  # empty too where the world's ruling does not settle this case
    raised_at: datetime  # of the latest verdict that doubts it
    same_answers: tuple[str, ...]  # what reviewers said differs from the recorded answer only in form

    @property
    def waiting(self) -> bool:
        return not (self.ruling or self.world_ruling)


class _Doubt(NamedTuple):
    """A review that flags its instance, or whose answer did not match."""

    valid: bool
    answer: str | None
    answer_matches: bool | None
    same_answer: bool
    submitted_at: datetime


class WorldRuling(NamedTuple):
    ruling: str
    corrections: dict[str, str]
    at: datetime | None  # None for one that was imported with its dataset, before every review here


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
    doubting = Assignment.objects.counted().filter(
        among, Q(valid=False) | Q(answer_matches=False), state=Assignment.State.DONE
    )
    doubts: dict[tuple[str, int, int], list[_Doubt]] = defaultdict(list)
    for slug, wanted, pk, *doubt in doubting.values_list(
        "item__study__slug", "item__study__reviews_per_item", "item__instance", *_Doubt._fields
    ):
        doubts[slug, wanted, pk].append(_Doubt(*doubt))
    if not doubts:
        return
    doubted = Instance.objects.filter(pk__in=doubting.values("item__instance"))
    rows, of_copies, of_worlds = (
        {row.id: row for row in label_rows(doubted)},
        _of_copies(doubted),
        world_rulings(),
    )
    for (slug, wanted, pk), own in doubts.items():
        if not (row := rows.get(pk)):  # the doubt was taken back between the two readings
            continue
        against = [(each.answer, each) for each in own if each.answer is not None and not each.answer_matches]
        agreed = majority([answer for answer, _ in against], out_of=wanted, form=row.form)
        claimed = tuple(dict.fromkeys(answer for answer, each in against if each.same_answer))
        if (flagged := sum(not each.valid for each in own)) or agreed is not None or claimed:
            raised_at = max(each.submitted_at for each in own)
            ruling = row.ruling or of_copies.get(pk, "")
            of_world = settling(of_worlds.get(row.subject), row.answer, raised_at=raised_at)
            yield (
                slug,
                Case(
                    pk,
                    row.key,
                    row.subject,
                    row.answer,
                    flagged,
                    agreed,
                    ruling,
                    of_world,
                    raised_at,
                    claimed,
                ),
            )


def _of_copies(instances: QuerySet[Instance]) -> dict[int, str]:
    """By id, the ruling on a copy of each instance that has such a copy."""
    ruled = Instance.objects.exclude(ruling="")
    copies = find_copies(of=instances.filter(ruling=""), among=ruled)
    rulings = dict(ruled.values_list("pk", "ruling")) if copies else {}
    return {pk: rulings.get(copy, "") for copy, originals in copies.items() for pk in originals}


def world_rulings() -> dict[Subject, WorldRuling]:
    ruled = Standing.objects.exclude(ruling="").annotate(at=Max("rulings__at"))
    rows = ruled.values_list("version", "dataset", "task", *WorldRuling._fields)
    return {Subject(version, dataset, task): WorldRuling(*made) for version, dataset, task, *made in rows}


def settling(made: WorldRuling | None, recorded: str, *, raised_at: datetime) -> str:
    """The world's ruling, unless it was made before the doubt was raised and leaves the instance as it was."""
    if made is None:
        return ""
    acts_on_it = made.ruling == Standing.Ruling.REJECTED or recorded in made.corrections
    return made.ruling if acts_on_it or (made.at and made.at >= raised_at) else ""


def majority(given: Sequence[str], *, out_of: int, form: AnswerForm) -> str | None:
    """The answer that was given at least twice, and more than half the time."""
    if len(given) < 2:
        return None
    alike = defaultdict(list)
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
