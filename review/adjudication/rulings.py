"""`Adjudicator` makes, changes and withdraws every ruling.

A ruling is kept in two places. A `Ruling` records each act, with who did it and why, and is never changed. The one
in force is also written on its instance or standing, since `Labels` lies in the catalogue, which cannot read this
app, and since an imported dataset brings rulings that have no record. Both are written here, in one transaction.
"""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from pixelproof.apps.catalog.models import Instance, Standing, is_unlabelled
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import copies_of
from pixelproof.apps.catalog.services.standings import standing_of, subject_of
from pixelproof.errors import ConflictError
from pixelproof.infrastructure.batches import batched, let_others_write
from pixelproof.markup import counted
from review.adjudication.evidence import world_instances
from review.adjudication.plans import INVALID, WITHDRAWN, Planned, Words, checked_corrections, plan
from review.adjudication.rewrites import store_rewrites
from review.models import Assignment, BulkRuling, Ruling, Study
from review.prepared import insert_many
from review.services import log

_IN_A_TABLE = 200  # rulings between two looks at the clock
_TURN = 0.5  # seconds
_IN_FORCE = ("ruling", "corrected_answer", "added_answers")  # the fields of Instance that hold its ruling
# Raises ConflictError if what the adjudicator saw is out of date. It runs under the lock, before any write.
Check = Callable[[], None]


class Fate(Enum):
    """What becomes of a planned ruling."""

    NEW = auto()  # it takes the place of the ruling in force
    CONFIRMS = (
        auto()
    )  # it is the ruling in force, and still gets a record: for new words, or for later reviews
    REPEATS = auto()  # it is the ruling in force
    OVERTAKEN = auto()  # it was made before, and a later ruling has replaced it


@dataclass(frozen=True)
class _Weighed:
    planned: Planned
    fate: Fate
    latest: Ruling | None


class Undone(NamedTuple):
    undone: int
    ruled_since: int  # these keep their later ruling

    def __str__(self) -> str:
        kept = f" Left as they are, since they have a later ruling: {self.ruled_since:,}."
        return f"Undid the ruling on {counted(self.undone, 'instance')}.{kept * bool(self.ruled_since)}"


@dataclass(frozen=True)
class Adjudicator:
    actor: str
    study: Study | None = None  # in which the rulings are made

    def rule(self, instance: Instance, ruling: str, *, check: Check | None = None, **said: object) -> None:
        """Makes, changes or withdraws the ruling on one instance. `said` holds the other arguments of `plan`."""
        planned = plan(instance, Labels.of(instance).final(instance), ruling, **said)  # type: ignore[arg-type]
        inherited = _withdrawals_behind(planned) if ruling == WITHDRAWN and not instance.ruling else []
        with transaction.atomic():
            weighed, *earlier = _weigh([planned, *inherited], overrule=True, lock=True)
            own = Instance.objects.filter(pk=instance.pk)
            if weighed.fate == Fate.REPEATS and ruling != WITHDRAWN and _reviewed_since(weighed.latest, own):
                weighed = _Weighed(planned, Fate.CONFIRMS, weighed.latest)
            self._store([weighed, *earlier], check)
        vars(instance).update(_in_force(planned))

    def rule_table(
        self, plans: Sequence[Planned], *, overrule: bool, check: Check | None = None
    ) -> list[Fate]:
        """A table may be old, so it undoes no later ruling unless it is to `overrule`.

        It is stored whole or not at all, unless that would keep reviewers waiting. SQLite has one writer, so there
        a long table is stored in several turns. If they are cut short, the same table again makes the rest.
        """
        fates: list[Fate] = []
        while len(fates) < len(plans):
            if fates:
                let_others_write()
            with transaction.atomic():
                ends = time.monotonic() + (_TURN if connection.vendor == "sqlite" else math.inf)
                for batch in batched(islice(plans, len(fates), None), _IN_A_TABLE):
                    weighed = _weigh(batch, overrule=overrule, lock=True)
                    if self._store([_recorded(each) for each in weighed], check):
                        check = None  # from here on, it would only find this table's own rulings
                    fates += (each.fate for each in weighed)
                    if time.monotonic() > ends:
                        break
        return fates

    @transaction.atomic
    def rule_many(
        self, plans: Sequence[Planned], bulk: BulkRuling, *, settles: Set[int], check: Check | None = None
    ) -> None:
        """All or none. It fills `bulk` in and saves it, unless nothing would change.

        An instance whose id is in `settles` gets a record even if it has this ruling already.
        """
        weighed = [
            replace(each, fate=Fate.CONFIRMS) if each.fate == Fate.REPEATS else each
            for each in _weigh(plans, overrule=True, lock=True)
            if each.fate != Fate.REPEATS or each.planned.instance.pk in settles
        ]
        if weighed:
            before = (each.planned.instance for each in weighed if each.planned.instance.ruling)
            bulk.replaced = {each.pk: [getattr(each, name) for name in _IN_FORCE] for each in before}
            bulk.size, bulk.actor = len(weighed), self.actor
            bulk.save()
            self._store(weighed, check, bulk)

    @transaction.atomic
    def undo(self, bulk: BulkRuling) -> Undone:
        """Gives each of its instances the ruling that it had before, unless someone has ruled on it since."""
        if not BulkRuling.objects.filter(pk=bulk.pk, undone_at=None).update(undone_at=timezone.now()):
            raise ConflictError(f"Ruling {bulk.pk} has been undone already.")
        instances = Instance.objects.filter(pk__in=bulk.rulings.values("instance")).defer("scene", "extra")
        locked = list(instances.select_for_update().order_by("pk"))
        standing = Ruling.objects.filter(Q(bulk__undone_at=None) | Q(bulk=bulk), instance__in=instances)
        records = defaultdict(list)
        for made in standing:
            records[made.instance_id].append(made)
        plans = [
            _as_before(each, bulk, records[each.pk])
            for each in locked
            if records[each.pk][-1].bulk_id == bulk.pk
        ]
        self._store(_weigh(plans, overrule=True, lock=False), None, bulk)
        return Undone(len(plans), len(locked) - len(plans))

    def rule_world(
        self,
        instance: Instance,
        ruling: str,
        *,
        corrections: Mapping[str, str] | None = None,
        check: Check | None = None,
        **words: str,
    ) -> Standing:
        """The same as `rule`, for the instance's whole world. `corrections` maps recorded answers to right ones."""
        mapped, said = checked_corrections(instance, ruling, corrections or {}), Words(**words).checked()
        stored = {WITHDRAWN: "", INVALID: Standing.Ruling.REJECTED.value}.get(ruling, ruling)
        with transaction.atomic():
            standing = Standing.objects.select_for_update().get(pk=standing_of(subject_of(instance)).pk)
            # Made again after an update, corrections reach the rows that have come since.
            number = instance.dataset.version_number if mapped and standing.dataset_id else standing.ruled_in
            latest = standing.rulings.last()
            is_new = (standing.ruling, standing.corrections, standing.ruled_in) != (stored, mapped, number)
            if (
                is_new
                or said.add_to(latest)
                or (stored and _reviewed_since(latest, world_instances(instance)))
            ):
                if check:
                    check()
                standing.ruling, standing.corrections, standing.ruled_in = stored, mapped, number
                standing.save(update_fields=["ruling", "corrections", "ruled_in"])
                made = Ruling.objects.create(
                    standing=standing,
                    study=self.study,
                    actor=self.actor,
                    kind=ruling,
                    corrections=mapped,
                    **said.after(None if is_new else latest, corrects=bool(mapped)),
                )
                self._log(made, f"ruled on a {instance.task_noun}", instance.task)
        return standing

    def _store(
        self, weighed: Sequence[_Weighed], check: Check | None, bulk: BulkRuling | None = None
    ) -> bool:
        """Returns whether there was anything to store."""
        if not (stored := [each for each in weighed if each.fate in (Fate.NEW, Fate.CONFIRMS)]):
            return False
        if check:
            check()
        for batch in batched(stored):
            alike = defaultdict(list)
            new = [each.planned for each in batch if each.fate == Fate.NEW]
            store_rewrites([each.rewrite for each in new if each.rewrite])
            for each in new:
                alike[json.dumps(_in_force(each))].append(each.instance.pk)
            for fields, pks in alike.items():
                Instance.objects.filter(pk__in=pks).update(**json.loads(fields))
            insert_many(
                Ruling,
                map(_record, batch),
                study_id=self.study and self.study.pk,
                bulk_id=bulk and bulk.pk,
                actor=self.actor,
            )
        if self.study and len(stored) > 1:
            log.record(
                study=self.study, actor=self.actor, action="ruled on instances", detail=f"{len(stored):,}"
            )
        elif self.study:
            instance = stored[0].planned.instance
            self._log(instance.rulings.latest("pk"), "ruled on an instance", str(instance))
        return True

    def _log(self, made: Ruling, action: str, name: str) -> None:
        if self.study:
            detail = f"{name}: {made}. {made.note}".strip()
            log.record(
                study=self.study, actor=self.actor, action=action, detail=detail, data={"record": made.pk}
            )


def foresee(plans: Sequence[Planned], *, overrule: bool) -> list[Fate]:
    """What `Adjudicator.rule_table` would do."""
    return [each.fate for each in _weigh(plans, overrule=overrule, lock=False)]


def _withdrawals_behind(planned: Planned) -> list[Planned]:
    """A row that an update stored anew has its ruling from the instances that it replaced."""
    retired = (each for each in copies_of(planned.instance) if each.retired_in and each.ruling)
    return [Planned(each, WITHDRAWN, "", [], None, planned.words) for each in retired]


def _recorded(weighed: _Weighed) -> _Weighed:
    """Each row of a table gets a record, by which it is known if the table comes again."""
    return (
        replace(weighed, fate=Fate.CONFIRMS)
        if weighed.fate == Fate.REPEATS and not weighed.latest
        else weighed
    )


def _weigh(plans: Sequence[Planned], *, overrule: bool, lock: bool) -> list[_Weighed]:
    """It also brings each plan's instance up to date with the ruling in force."""
    weighed = []
    for some in batched(plans):
        batch = {each.instance.pk: each for each in some}
        rows = Instance.objects.select_for_update() if lock else Instance.objects.all()
        for pk, *values in rows.filter(pk__in=batch).values_list("pk", *_IN_FORCE):
            vars(batch[pk].instance).update(zip(_IN_FORCE, values, strict=True))
        records, rewrites = defaultdict(list), defaultdict(list)
        for made in Ruling.objects.filter(instance__in=batch):
            records[made.instance_id].append(made)
        rewritten = [pk for pk, each in batch.items() if each.rewrite]
        for new in Instance.objects.filter(supersedes__in=rewritten).defer("scene", "extra").order_by("pk"):
            rewrites[new.supersedes_id].append(new)
        for pk, planned in batch.items():
            fate = _fate(planned, records[pk], rewrites[pk], overrule=overrule)
            weighed.append(_Weighed(planned, fate, records[pk][-1] if records[pk] else None))
    return weighed


def _fate(planned: Planned, records: list[Ruling], rewrites: list[Instance], *, overrule: bool) -> Fate:
    """`records` and `rewrites` are the instance's, the oldest first."""
    said = (planned.kind, planned.answer, planned.accepted)
    alike = [made for made in records if (made.kind, made.answer, made.accepted) == said]
    is_in_force = all(getattr(planned.instance, name) == value for name, value in _in_force(planned).items())
    was_made = bool(alike)
    if planned.rewrite:
        same = [is_same_rewrite(planned.rewrite, each) for each in rewrites]
        is_in_force, was_made = is_in_force and any(same[-1:]), any(same)
    if not is_in_force:
        return Fate.OVERTAKEN if was_made and not overrule else Fate.NEW
    # Older words must not come back either.
    said_before: Sequence[Ruling | None] = [*(records[-1:] if overrule else alike)] or [None]
    return Fate.CONFIRMS if all(map(planned.words.add_to, said_before)) else Fate.REPEATS


def _as_before(instance: Instance, bulk: BulkRuling, records: list[Ruling]) -> Planned:
    """`records` are the instance's, the oldest first. The last is that of `bulk`."""
    if not (before := bulk.replaced.get(str(instance.pk))):
        return Planned(instance, WITHDRAWN, "", [], None, Words())
    kind, answer, accepted = before
    earlier = records[-2] if len(records) > 1 else Ruling()
    return Planned(
        instance, kind, answer, accepted, None, Words(*(getattr(earlier, name) for name in Words._fields))
    )


def is_same_rewrite(new: Instance, stored: Instance) -> bool:
    """The errata give a rewrite with its final answers, so those count as the same too."""
    recorded = [stored.answer, *stored.accepted_answers[1:]]
    final = [*([stored.corrected_answer] if stored.corrected_answer else recorded), *stored.added_answers]
    asks_the_same = (new.question, new.options) == (stored.question, stored.options)
    return asks_the_same and [new.answer, *new.accepted_answers[1:]] in (recorded, final)


def _in_force(planned: Planned) -> dict[str, object]:
    ruling = "" if planned.kind == WITHDRAWN else planned.kind
    return dict(zip(_IN_FORCE, (ruling, planned.answer, planned.accepted), strict=True))


def _record(weighed: _Weighed) -> dict[str, object]:
    planned, earlier = weighed.planned, None if weighed.fate == Fate.NEW else weighed.latest
    return {
        "instance_id": planned.instance.pk,
        "kind": planned.kind,
        "answer": planned.answer,
        "accepted": planned.accepted,
        **planned.words.after(earlier, corrects=bool(planned.answer) and not is_unlabelled(planned.instance)),
    }


def _reviewed_since(latest: Ruling | None, instances: QuerySet[Instance]) -> bool:
    """A later review may have reopened the case, and then the same ruling must be able to settle it."""
    last = Assignment.objects.filter(item__instance__in=instances).aggregate(at=Max("submitted_at"))["at"]
    return bool(last and (latest is None or last > latest.at))
