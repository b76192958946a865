"""Gives each instance its final label. Every report, queue, export, release and split asks here.

A label follows the rulings that reach the instance, the draft of a restyled image, and what reviewers found.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance, Standing, is_unlabelled
from pixelproof.apps.catalog.services.copies import find_copies
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.final_label import SUPERSEDED, WITHDRAWN, Label, Purpose, Verification
from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.apps.catalog.services.label_rows import LabelRow, label_rows
from pixelproof.apps.catalog.services.reach import (
    COPY,
    INSTANCE,
    SCENE,
    WORLD,
    EarlierRulings,
    Reach,
    Reached,
    siblings_of,
)
from pixelproof.apps.catalog.services.rewrites import latest_rewrite_ids
from pixelproof.apps.catalog.services.standings import STILL_OPEN, Subject
from pixelproof.apps.console import hooks
from pixelproof.errors import InputError
from pixelproof.formats.records import Terms
from pixelproof.infrastructure.batches import IDS_AT_ONCE, batched

Ruling = Instance.Ruling
_CORRECTIONS = {
    "": "",
    INSTANCE: "a ruling on the instance",
    COPY: "a ruling on a copy of it",
    SCENE: "a ruling on another question of its scene",
    WORLD: "a ruling on its whole {noun}",
}
_GRAVEST_FIRST = (Ruling.INVALID, Ruling.REWRITTEN, Ruling.CORRECTED, Ruling.VALID)
_AS_STORED = EarlierRulings()
_DEFECTIVE = "defective and not ruled on"
_FEW = 500


class _Copy(NamedTuple):
    id: int
    same_key: bool  # as the instance that it is a copy of
    of_retired: bool
    reordered: bool  # an update changed it, and it is still a copy


class Labels:
    """Gives one dataset's labels, and reads what bears on them once. `among` narrows it to some of the instances."""

    def __init__(
        self, dataset: Dataset, among: QuerySet[Instance] | None = None, earlier: EarlierRulings = _AS_STORED
    ) -> None:
        self._dataset, self._reach = dataset, Reach(dataset, among, earlier)
        self._others: dict[int, Labels] = {}

    @classmethod
    def of(cls, instance: Instance) -> "Labels":
        """For questions about this one instance."""
        return cls(instance.dataset, Instance.objects.filter(pk=instance.pk))

    @property
    def instances(self) -> QuerySet[Instance]:
        return self._reach.instances

    def final(self, instance: Instance, purpose: Purpose = Purpose.SCORING) -> Label:
        label = self._for_scoring(self._reach.row(instance))
        if label.left_out or purpose == Purpose.SCORING:
            return label
        return replace(label, left_out=self._unfit(instance, label, purpose))

    def every(self) -> Iterator[tuple[LabelRow, Label]]:
        """For scoring, in the dataset's order."""
        chosen = self._reach.instances
        # For many rows it pays to find the few that a ruling affects, and to ask only about those.
        affected = set(self.affected().values_list("pk", flat=True)) if chosen[_FEW:].exists() else None
        for row in map(self._reach.row, label_rows(chosen.order_by("pk"))):
            if affected is None or row.id in affected:
                yield row, self._for_scoring(row)
            else:
                target = self._dataset.target_of(row)
                yield row, Label(target, target, row.decision)

    def each(self, instances: QuerySet[Instance]) -> Iterator[tuple[LabelRow, Label]]:
        """For scoring, in no order. They are some of this object's instances, such as `affected`."""
        return ((row, self._for_scoring(row)) for row in map(self._reach.row, label_rows(instances)))

    def affected(self) -> QuerySet[Instance]:
        """At least the instances that a ruling reaches, or that are left out of scores. Any other is as recorded."""
        return self._reach.affected()

    def if_corrected(self, instance: Instance, answer: str) -> list[tuple[Instance, str | None]]:
        """The scene's other questions, with the answer that each would get if this one were corrected so.

        None means that its answer does not follow, so it would be kept out.
        """
        by = self._reach.row(instance)._replace(
            ruling=Ruling.CORRECTED, corrected_answer=answer, added_answers=[]
        )
        unruled = [each for each in siblings_of(instance) if not each.ruling]
        found = [(each, self._reach.implied(self._reach.row(each), by)) for each in unruled]
        return [(each, reached.target.answer if reached else None) for each, reached in found]

    def ruled_beside(self, instance: Instance) -> list[int]:
        """The ids of its copies that have a ruling, or else of the other questions of its scene that have one."""
        row = self._reach.row(instance)
        return [each.id for each in self._reach.ruled_copies(row) or self._reach.ruled_siblings(row)]

    def standing(self, about: Subject) -> Standing:
        """With its evidence. It is unsaved where there is none yet."""
        if about not in self._reach.standings and about not in self._open_standings:
            self._open_standings[about] = Standing(**about._asdict())
        return self._reach.standings.get(about) or self._open_standings[about]

    def status(self, about: Subject) -> str:
        return self._reach.standing(about).status

    # What people found

    def tally(self, instance: Instance | LabelRow) -> hooks.ReviewTally:
        return self._tallies.get(instance.pk, hooks.ReviewTally())

    def is_seen(self, instance: Instance | LabelRow) -> bool:
        """Whether a reviewer has judged this very instance, or an adjudicator it or a copy."""
        row = self._reach.row(instance)
        return bool(row.ruling or self._reach.ruled_copies(row) or self.tally(instance).reviews)

    def is_disputed(self, instance: Instance | LabelRow) -> bool:
        """Whether its reviews or those of a copy still wait for a ruling, or it is contested."""
        if self.tally(instance).waiting or self.contested_by(instance):
            return True
        return not instance.ruling and instance.pk in self._disputed_copies

    def contested_by(self, instance: Instance | LabelRow) -> str:
        """The earlier ruling that an update has put in doubt, as words that complete "It was ruled ..."."""
        return self._reach.contested_by(self._reach.row(instance))

    def contested(self) -> list[tuple[LabelRow, str]]:
        """In the dataset's order, each with its `contested_by`."""
        if self._dataset.version_number == 1:
            return []
        rows = sorted(map(self._reach.row, label_rows(self.affected())), key=lambda row: row.id)
        return [(row, ruled) for row in rows if (ruled := self._reach.contested_by(row))]

    def judged(self) -> set[int]:
        """The ids of the instances that a person has judged as they now are, with this key, be it in a copy."""
        ruled = {row.id for row, label in self.each(self.affected()) if label.ruling}
        copies = self._copies_of(sorted(self._tallies))
        same = {each.id for each in copies if each.same_key and not (each.of_retired and each.reordered)}
        return {*ruled, *self._tallies, *same}

    def judged_questions(self) -> set[int]:
        """Those that are `judged`, and those that a person has written."""
        return self.judged().union(
            self._reach.instances.filter(supersedes__gt=0).values_list("pk", flat=True)
        )

    def disputed(self) -> set[int]:
        """The ids for which `is_disputed` holds."""
        copies = self._disputed_copies
        ruled = self._dataset.instances.exclude(ruling="").values_list("pk", flat=True) if copies else ()
        waiting = {pk for pk, tally in self._tallies.items() if tally.waiting}
        return waiting | set(copies).difference(ruled) | {row.id for row, _ in self.contested()}

    def verification(self, instance: Instance) -> Verification:
        return self.verification_with(instance, self.final(instance))

    def verifications(self) -> Iterator[tuple[LabelRow, Label, Verification]]:
        """With labels for scoring, in no order. Any other is as recorded, and has passed if it is `reviewed`."""
        waiting = (pk for pk, tally in self._tallies.items() if tally.waiting)
        ids = {*self.affected().values_list("pk", flat=True), *waiting, *self._disputed_copies}
        for batch in batched(sorted(ids), IDS_AT_ONCE):
            for row, label in self.each(Instance.current.filter(pk__in=batch)):
                yield row, label, self.verification_with(row, label)

    def reviewed(self) -> list[int]:
        """The ids of the instances that have a review, retired ones too."""
        return [pk for pk, tally in self._tallies.items() if tally.reviews]

    def verification_with(self, instance: Instance | LabelRow, label: Label) -> Verification:
        """For a caller that has the instance's label already, for whatever purpose."""
        if label.ruling in (Ruling.INVALID, Ruling.REWRITTEN):
            return Verification.FAULTY
        if self.is_disputed(instance):
            return Verification.DISPUTED
        if label.came_unlabelled:
            return Verification.PASSED if label.answer else Verification.UNREVIEWED
        if label.correction:
            return Verification.CORRECTED
        if not self.is_seen(instance):
            return Verification.UNREVIEWED
        return Verification.REWRITTEN if instance.supersedes_id else Verification.PASSED

    # The terms

    def require_trainable(self) -> None:
        name = self._dataset.name
        if self._dataset.not_for_training:
            raise InputError(f"The dataset {name!r} is marked as not for training.")
        for source in self.sources:
            if source.not_for_training:
                raise InputError(
                    f"{name!r} is restyled from {source.name!r}, which is marked as not for training."
                )

    @cached_property
    def sources(self) -> list[Dataset]:
        """The datasets that this one was restyled from, directly or through others."""
        found: list[Dataset] = []
        newest = [self._dataset]
        while newest:
            drafts = Instance.objects.filter(dataset__in=newest, draft__gt=0).values("draft__dataset")
            newest = [each for each in Dataset.objects.filter(pk__in=drafts) if each not in found]
            found += newest
        return sorted(found, key=lambda each: each.pk)

    @cached_property
    def terms(self) -> Terms:
        """The dataset's own and its sources', which may have tightened since the restyling."""
        terms = terms_of(self._dataset)
        for source in self.sources:
            terms |= terms_of(source)
        return terms

    # Making a label

    def _for_scoring(self, row: LabelRow) -> Label:
        found, copies = self._reach.of(row, self._superseded), self._reach.ruled_copies(row)
        ruling = row.ruling or min((each.ruling for each in copies), key=_GRAVEST_FIRST.index, default="")
        if row.ruling not in ("", Ruling.VALID) or row.added_answers:
            ruled_on = INSTANCE
        elif self.status(row.subject) == Standing.Ruling.REJECTED:
            ruled_on = WORLD
        else:
            ruled_on = found.doubted_by or found.corrected_by
        return Label(
            target=found.target,
            recorded=self._dataset.target_of(row) if found.corrected_by else found.target,
            decision=found.decision,
            ruling=ruling,
            ruled_on=ruled_on,
            correction=_CORRECTIONS[found.corrected_by].format(noun=row.task_noun),
            left_out=self._unscored(row, found, copies),
            came_unlabelled=is_unlabelled(row),
        )

    def _unscored(self, row: LabelRow, found: Reached, copies: list[LabelRow]) -> str:
        if row.retired_in:
            return f"it left the dataset with version {row.retired_in}"
        if row.ruling == Ruling.INVALID:
            return "ruled invalid"
        if row.ruling == Ruling.REWRITTEN:
            return SUPERSEDED
        if row.defect and not row.ruling and all(each.defect != row.defect for each in copies):
            return _DEFECTIVE
        if (status := self._world_status(row)) is None:
            return WITHDRAWN
        if status == Standing.Ruling.REJECTED:
            return f"its {row.task_noun} was rejected"
        if found.doubt:
            return found.doubt
        if not found.target.answer:
            return "it has no label yet"
        if not found.target.is_possible:
            return f"its {'corrected ' * bool(found.corrected_by)}answer is not among its options"
        return self._against_draft(row, found.target.answer, Purpose.SCORING)

    def _unfit(self, instance: Instance, label: Label, purpose: Purpose) -> str:
        """Why an instance that counts in scores is still left out for this purpose."""
        row = self._reach.row(instance)
        if self._world_status(row) == Standing.Audit.SUSPECT:
            return f"its {row.task_noun} is suspect"
        if reason := self._against_draft(row, label.answer, purpose):
            return reason
        if instance.is_restyled and not label.ruling:  # no program has read the image, so a person must vouch
            if self.tally(instance).disputed:
                return "restyled, flagged and not ruled on"
            if not self.tally(instance).complete:
                return "restyled and not fully reviewed"
        if purpose != Purpose.RELEASE and self.is_disputed(instance):
            return "disputed and not ruled on"
        return "not reviewed" if purpose == Purpose.REVIEWED_ONLY and not self.is_seen(instance) else ""

    def _world_status(self, row: LabelRow) -> str | None:
        """A rewrite has no world of its own, so it takes that of the instance it replaces. None if it is withdrawn."""
        if not row.supersedes_id:
            return self.status(row.subject)
        labels, origin = self._origin(row.supersedes_id)
        old = self._reach.row(origin)
        in_force = old.ruling == Ruling.REWRITTEN and self._latest_rewrites.get(old.id) == row.id
        return labels._world_status(old) if in_force else None

    def _against_draft(self, row: LabelRow, answer: str, purpose: Purpose) -> str:
        if not row.draft_id:
            return ""
        labels, draft = self._origin(row.draft_id)
        of_draft = labels.final(draft, Purpose.TRAINING if purpose == Purpose.REVIEWED_ONLY else purpose)
        if of_draft.left_out:
            return f"restyled from a draft that is left out: {of_draft.left_out}"
        # "Valid" says that the image is true to its draft, so it does not outrank a correction of the draft.
        if row.ruling != Ruling.CORRECTED and of_draft.answer != answer:
            return "restyled, and its answer is no longer its draft's"
        return ""

    def _superseded(self, pk: int) -> tuple[Reached, str]:
        labels, origin = self._origin(pk)
        return labels._reach.inherited(self._reach.row(origin), labels._superseded), origin.answer

    def _origin(self, pk: int) -> tuple["Labels", Instance]:
        """A draft or a superseded instance, with the labels of its dataset."""
        origin = self._origins.get(pk) or Instance.objects.defer("scene").get(pk=pk)
        if origin.dataset_id not in self._others:
            self._others[origin.dataset_id] = Labels(origin.dataset, earlier=self._reach.earlier)
        return self._others[origin.dataset_id], origin

    @cached_property
    def _origins(self) -> dict[int, Instance]:
        drafts = self._reach.instances.filter(draft__gt=0).values("draft")
        superseded = self._reach.instances.filter(supersedes__gt=0).values("supersedes")
        return Instance.objects.filter(pk__in=drafts.union(superseded)).defer("scene").in_bulk()

    @cached_property
    def _latest_rewrites(self) -> dict[int | None, int]:
        return latest_rewrite_ids(Instance.objects.all())

    @cached_property
    def _open_standings(self) -> dict[Subject, Standing]:
        return self._reach.standings_among(Standing.objects.filter(STILL_OPEN))

    @cached_property
    def _tallies(self) -> dict[int, hooks.ReviewTally]:
        """An heir with the same key has the earlier reviews too. Their dispute reaches it as a copy's does."""
        found = hooks.review_tallies(dataset=self._dataset)
        for pk, heir in heirs_of(self._dataset, self._reach.earlier.rows_at).items() if found else ():
            if heir.same_key and (old := found.get(pk)):
                own = found.get(heir.id, hooks.ReviewTally())
                found[heir.id] = own._replace(
                    reviews=own.reviews + old.reviews,
                    flags=own.flags + old.flags,
                    complete=own.complete or old.complete,
                    disputed=own.disputed or old.disputed,
                )
        return found

    @cached_property
    def _disputed_copies(self) -> set[int]:
        """A doubt about a retired instance ends with its key, or with a ruling on the question as it now is."""
        copies = list(self._copies_of([pk for pk, tally in self._tallies.items() if tally.waiting]))
        found = {each.id for each in copies if not each.of_retired}
        for batch in batched({each.id for each in copies if each.same_key} - found, IDS_AT_ONCE):
            rows = map(self._reach.row, label_rows(Instance.objects.filter(pk__in=batch)))
            found.update(row.id for row in rows if not self._reach.ruled_copies(row))
        return found

    def _copies_of(self, ids: list[int]) -> Iterator[_Copy]:
        for batch in batched(ids, IDS_AT_ONCE):
            copies = find_copies(of=Instance.objects.filter(pk__in=batch), among=self._reach.instances)
            rows = {
                row.id: self._reach.row(row)
                for some in batched({*copies}.union(*copies.values()), IDS_AT_ONCE)
                for row in label_rows(Instance.objects.filter(pk__in=some))
            }
            for pk, originals in copies.items():
                for copy, original in ((rows[pk], rows[each]) for each in originals):
                    same = (copy.answer, copy.accepted_answers) == (
                        original.answer,
                        original.accepted_answers,
                    )
                    yield _Copy(pk, same, bool(original.retired_in), copy.change == Instance.Change.CHANGED)


def defective(among: QuerySet[Instance]) -> QuerySet[Instance]:
    """Those that were imported with a defect, and that no ruling on them or on a copy has dealt with."""
    unruled = among.exclude(defect="").filter(ruling="", retired_in=0)
    mended = [
        row.id
        for dataset in Dataset.objects.filter(pk__in=unruled.values("dataset"))
        for own in [unruled.filter(dataset=dataset)]
        for row, label in Labels(dataset, own).each(own)
        if label.left_out != _DEFECTIVE
    ]
    return unruled.exclude(pk__in=mended)
