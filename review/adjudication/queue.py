"""The instances of a study that want a ruling."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q, QuerySet

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Dataset, Instance, Standing, is_unlabelled
from pixelproof.apps.catalog.services.copies import find_copies, narrowed
from pixelproof.apps.catalog.services.label_rows import LabelRow, label_rows
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.infrastructure.planning import one_of
from review.models import Assignment, Item, Study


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
    same_answers: tuple[str, ...]  # what reviewers said differs from the recorded answer only in form
    shown_answer: str  # the answer that its reviewers saw, which an earlier ruling may have corrected
    reopened: bool  # they doubt a label that had been ruled on before their study, and nobody has ruled since
    contested: str = ""  # as `Labels.contested_by`

    @property
    def waiting(self) -> bool:
        return self.reopened or not (self.ruling or self.world_ruling)


class _Doubt(NamedTuple):
    """A review that flags its instance, or whose answer did not match or had no label to match."""

    valid: bool | None
    answer: str | None
    answer_matches: bool | None
    same_answer: bool
    submitted_at: datetime


class _Doubted(NamedTuple):
    """An item with such reviews. `_OF_STUDY` names the columns of its last four fields."""

    instance: int
    shown_answer: str
    study: str
    reviews_wanted: int
    labels: str
    study_began: datetime


_OF_STUDY = ("slug", "reviews_per_item", "labels", "created_at")
_DROPPING = (Instance.Ruling.INVALID, Instance.Ruling.REWRITTEN, Standing.Ruling.REJECTED)


class WorldRuling(NamedTuple):
    ruling: str
    corrections: dict[str, str]
    at: datetime | None  # None for one that was imported with its dataset, before every review here


class RulingsThen(NamedTuple):
    """Stands in for some of the rulings in force, each with its time. An empty ruling stands for none."""

    instances: Mapping[int, tuple[str, datetime | None]] = {}
    worlds: Mapping[Subject, WorldRuling] = {}


_AS_STORED = RulingsThen()


def ruled_worlds(study: Study) -> dict[Subject, Standing]:
    rows = Standing.objects.exclude(ruling="").filter(Q(dataset=study.dataset_id) | Q(dataset=None))
    return {Subject(row.version_id, row.dataset_id, row.task): row for row in rows}


def cases(study: Study, then: RulingsThen = _AS_STORED) -> list[Case]:
    """Ruled ones too, so that a ruling never moves a case. The worlds with the most cases come first."""
    ids = study.former_ids
    found = [
        replace(case, key=ids[case.id]) if case.id in ids else case
        for _, case in _cases(Q(item__study=study), then)
    ]
    sizes = Counter(case.world for case in found)
    return sorted(found, key=lambda c: (-sizes[c.world], c.world.task, c.world.version_id or 0, c.id))


def queue_of(study: Study) -> list[Case]:
    """Its cases, after the dataset's contested instances. Those are no part of the study's account."""
    waiting = {case.id: case for case in contested(study.dataset)}
    own = cases(study)
    for case in own:
        if case.id in waiting:
            waiting[case.id] = replace(case, reopened=True, contested=waiting[case.id].contested)
    return [*waiting.values(), *(case for case in own if case.id not in waiting)]


def contested(dataset: Dataset) -> list[Case]:
    """A case for each instance whose key, since an update, contradicts an earlier ruling."""
    return [
        Case(row.id, row.key, row.subject, row.answer, 0, None, "", "", (), row.answer, True, ruled)
        for row, ruled in Labels(dataset).contested()
    ]


def waiting_by_study(studies: QuerySet[Study]) -> Counter[str]:
    """How many cases wait in each study, by slug. Of an unclosed study, that is a look at its results."""
    found = _cases(Q(item__study__in=studies))
    return Counter(slug for slug, case in found if case.waiting)


def cases_of_dataset(dataset: Dataset) -> list[Case]:
    """Those of every study, ruled on or not."""
    return [case for _, case in _cases(Q(item__instance__dataset=dataset))]


def _cases(among: Q, then: RulingsThen = _AS_STORED) -> Iterator[tuple[str, Case]]:
    doubting = Assignment.objects.counted().filter(
        among, Q(valid=False) | Q(answer_matches=False) | Assignment.UNMATCHED, state=Assignment.State.DONE
    )
    doubts: dict[int, list[_Doubt]] = defaultdict(list)
    for item, *doubt in doubting.values_list("item", *_Doubt._fields):
        doubts[item].append(_Doubt(*doubt))
    if not doubts:
        return
    found = list(
        Item.objects.filter(one_of("pk", doubts)).values_list("pk", "instance", "shown_answer", "study")
    )
    instances = Instance.objects.filter(one_of("pk", {instance for _, instance, *_ in found}))
    rows = {row.id: row for row in label_rows(instances)}
    on_instances, on_worlds = _instance_rulings(instances, then), world_rulings(then)
    doubted_in = Study.objects.filter(pk__in={study for *_, study in found})
    studies = {pk: columns for pk, *columns in doubted_in.values_list("pk", *_OF_STUDY)}
    for pk, instance, shown_answer, study in found:
        if row := rows.get(instance):  # or it was deleted just now
            own = doubts[pk]
            item = _Doubted(instance, shown_answer, *studies[study])
            case = _case(item, row, own, on_instances.get(row.id, ("", None)), on_worlds.get(row.subject))
            if case.flagged_by or _answers_make_a_case(case, item, row, own):
                yield item.study, case


def _answers_make_a_case(case: Case, item: _Doubted, row: LabelRow, reviews: list[_Doubt]) -> bool:
    """Against a label, it takes reviewers who agree. Without one, it takes reviewers who do not."""
    if item.shown_answer or not is_unlabelled(row):
        return case.agreed_answer is not None or bool(case.same_answers)
    return len(reviews) >= item.reviews_wanted and not unanimous([each.answer for each in reviews], row.form)


def _case(
    item: _Doubted,
    row: LabelRow,
    doubts: list[_Doubt],
    ruled: tuple[str, datetime | None],
    world: WorldRuling | None,
) -> Case:
    against = [(each.answer, each) for each in doubts if each.answer is not None and not each.answer_matches]
    raised_at = max(each.submitted_at for each in doubts)
    world_ruling = _settling(world, row.answer, raised_at=raised_at)
    settled = (ruled, (world_ruling, world.at if world else None))
    is_old = [kind not in _DROPPING and (at is None or at < item.study_began) for kind, at in settled if kind]
    return Case(
        id=row.id,
        key=row.key,
        world=row.subject,
        recorded_answer=row.answer,
        flagged_by=sum(each.valid is False for each in doubts),
        agreed_answer=majority([answer for answer, _ in against], out_of=item.reviews_wanted, form=row.form),
        ruling=ruled[0],
        world_ruling=world_ruling,
        same_answers=tuple(dict.fromkeys(answer for answer, each in against if each.same_answer)),
        shown_answer=item.shown_answer or row.answer,
        reopened=item.labels == Study.Shown.FINAL and bool(is_old) and all(is_old),
    )


def _instance_rulings(
    instances: QuerySet[Instance], then: RulingsThen
) -> dict[int, tuple[str, datetime | None]]:
    """By id, the ruling on each of these that has one, or else on a copy of it, and when it was last made."""
    ruled = Instance.objects.filter(~Q(ruling="") | Q(pk__in=then.instances))
    near = narrowed(ruled, to_copies_of=instances)
    stored = near.values_list("pk", "ruling").annotate(at=Max("rulings__at"))
    found = {pk: made for pk, ruling, at in stored if (made := then.instances.get(pk, (ruling, at)))[0]}
    unruled = instances.filter(Q(ruling="") | Q(pk__in=then.instances))
    copies = find_copies(of=Instance.objects.filter(one_of("pk", found)), among=unruled)
    reaching = [(pk, copy) for pk, others in copies.items() for copy in others]
    if later := dict(near.filter(added_in__gt=1).values_list("pk", "added_in")) if reaching else {}:
        # A ruling on a later version's instance settles nothing about the one that it replaced.
        retired = dict(instances.filter(retired_in__gt=0).values_list("pk", "retired_in"))
        reaching = [(pk, copy) for pk, copy in reaching if not 0 < retired.get(pk, 0) <= later.get(copy, 1)]
    return {pk: found[copy] for pk, copy in reaching} | found


def world_rulings(then: RulingsThen) -> dict[Subject, WorldRuling]:
    ruled = Standing.objects.exclude(ruling="").annotate(at=Max("rulings__at"))
    rows = ruled.values_list("version", "dataset", "task", *WorldRuling._fields)
    stored = {Subject(version, dataset, task): WorldRuling(*made) for version, dataset, task, *made in rows}
    return {about: made for about, made in {**stored, **then.worlds}.items() if made.ruling}


def _settling(made: WorldRuling | None, recorded: str, *, raised_at: datetime) -> str:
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


def unanimous(given: Sequence[str | None], form: AnswerForm) -> str | None:
    """The answer of all who were asked, if they are at least two. None among them is "I can't tell"."""
    answers = [each for each in given if each is not None]
    agree = len(answers) == len(given) >= 2 and len(set(map(form.key, answers))) == 1
    return answers[0] if agree else None


def next_waiting(queue: Sequence[Case], *, after: int | None = None) -> Case | None:
    """It goes round to the start, where cases that were passed over wait."""
    start = next((at + 1 for at, case in enumerate(queue) if case.id == after), 0)
    return next((case for case in (*queue[start:], *queue[:start]) if case.waiting), None)


def by_world(queue: Iterable[Case]) -> dict[Subject, list[Case]]:
    worlds = defaultdict(list)
    for case in queue:
        worlds[case.world].append(case)
    return dict(worlds)
