"""The one owner of an instance's final label, and of whether it may be used, for a purpose, and if not, why.

Exports, splits, releases and reports all ask here. It follows rulings on the instance, on its world and on the
other questions of its scene, the draft of a restyled image, and the terms of the datasets involved.
"""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from pixelproof.answers import Target
from pixelproof.apps.catalog.models import Dataset, Instance, Standing, form_of, target_of
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.decisions import Decisions
from pixelproof.apps.catalog.services.standings import STILL_OPEN, Subject, subject_of
from pixelproof.apps.console import hooks
from pixelproof.errors import InputError
from pixelproof.formats.records import Terms

Ruling = Instance.Ruling
# The columns that `final`, and `exclusion` for scoring, read. A named row with these stands in for an instance.
FIELDS = (
    *("id", "dataset_id", "version_id", "task", "scene_key", "image_id", "family", "decision", "defect"),
    *("draft_id", "supersedes_id", "ruling", "corrected_answer", "added_answers", *Instance.TARGET_FIELDS),
)
_BY_INSTANCE, _BY_WORLD = "a ruling on the instance", "a ruling on its world or task"
_BY_SCENE = "a ruling on another question of its scene"
_OPEN = Standing()
_Scene = tuple[Subject, str, str | None]


class Purpose(StrEnum):
    SCORING = "scoring"  # leaves out what is known to be wrong
    RELEASE = "release"  # also what is suspect, and restyled images that nobody vouches for
    TRAINING = "training"  # as a release, and all that the terms forbid
    REVIEWED_ONLY = "reviewed only"  # as a release, and all that no person has judged


class Verification(StrEnum):
    """How people have checked one instance. What the audit says of its world plays no part."""

    UNREVIEWED = "unreviewed"
    PASSED = "passed"
    DISPUTED = "disputed"
    CORRECTED = "corrected"
    REWRITTEN = "rewritten"
    FAULTY = "faulty"  # ruled invalid, or superseded; so never in a release


@dataclass(frozen=True)
class Label:
    target: Target
    decision: str  # empty where a correction leaves it unknown
    correction: str = ""  # what changed the recorded label
    doubt: str = ""  # why a ruling that reaches this instance leaves it with no label to trust

    @property
    def answer(self) -> str:
        return self.target.answer


class Labels:
    """What bears on one dataset's labels, each part read once. `among` narrows it to some of the instances."""

    def __init__(self, dataset: Dataset, among: QuerySet[Instance] | None = None) -> None:
        self._dataset, self._narrowed = dataset, among is not None
        self._instances = dataset.instances.all() if among is None else among.order_by()
        self._decisions: dict[Subject, Decisions] = {}
        self._others: dict[int, Labels] = {}

    @classmethod
    def of(cls, instance: Instance) -> "Labels":
        """For questions about this one instance."""
        return cls(instance.dataset, Instance.objects.filter(pk=instance.pk))

    def standing(self, about: Subject) -> Standing:
        """With its evidence. It is unsaved where there is none yet."""
        if about not in self._standings and about not in self._open_standings:
            self._open_standings[about] = Standing(**about._asdict())
        return self._standings.get(about) or self._open_standings[about]

    def status(self, about: Subject) -> str:
        return self._standings.get(about, _OPEN).status

    def final(self, instance: Any) -> Label:
        """A ruling on the instance outranks one on its scene, which outranks one on its world."""
        if instance.ruling:
            own = self._ruled(instance)
            clash = any(self._clash(instance, own, other) for other in self._ruled_siblings(instance))
            return replace(own, doubt="the rulings on its scene contradict each other") if clash else own
        return self._inherited(instance)

    def answer(self, instance: Instance) -> str:
        return self.final(instance).answer

    def exclusion(self, instance: Any, purpose: Purpose = Purpose.RELEASE) -> str:
        """Why the instance must not be used for this purpose; empty if it may be."""
        if purpose == Purpose.TRAINING and self.terms.not_for_training:
            return "its dataset is not for training"
        if instance.ruling == Ruling.INVALID:
            return "ruled invalid"
        if instance.ruling == Ruling.REWRITTEN:
            return "superseded by a rewritten question"
        if instance.defect and not instance.ruling:
            return "defective and not ruled on"
        label = self.final(instance)
        return (
            self._against_world(instance, purpose)
            or label.doubt
            or (
                ""
                if label.target.is_possible
                else f"its {'corrected ' * bool(label.correction)}answer is not among its options"
            )
            or self._against_draft(instance, label, purpose)
            or ("" if purpose == Purpose.SCORING else self._against_restyled(instance))
            or ("not reviewed" if purpose == Purpose.REVIEWED_ONLY and not self.is_seen(instance) else "")
        )

    def ruled_on(self, instance: Instance) -> str:
        """Whether a ruling on the "instance", its "scene" or its "world" changed or dropped it. Else empty."""
        label = self.final(instance)
        if instance.ruling not in ("", Ruling.VALID) or instance.added_answers:
            return "instance"
        if self._standing_of(instance).ruling == Standing.Ruling.REJECTED:
            return "world"
        if not (label.correction or label.doubt):
            return ""
        return "scene" if self._ruled_siblings(instance) or self._is_upset(instance) else "world"

    def reach(self, instance: Instance, answer: str) -> list[tuple[Instance, str | None]]:
        """The scene's other questions, with the answer that each would get if this one were corrected so.

        None means that its answer does not follow, so it would be kept out.
        """
        corrected = copy(instance)
        corrected.ruling, corrected.corrected_answer, corrected.added_answers = Ruling.CORRECTED, answer, []
        found = [(each, self._implied(each, corrected)) for each in siblings_of(instance) if not each.ruling]
        return [(each, label.answer if label else None) for each, label in found]

    def tally(self, instance: Instance) -> hooks.ReviewTally:
        return self.tallies.get(instance.pk, hooks.ReviewTally())

    def is_seen(self, instance: Instance) -> bool:
        """Whether a reviewer or an adjudicator has judged this very instance."""
        return bool(instance.ruling or self.tally(instance).reviews)

    def is_disputed(self, instance: Instance) -> bool:
        """Whether its reviews call for a ruling, and still wait for one."""
        return self.tally(instance).waiting

    def verification(self, instance: Instance) -> Verification:
        if instance.ruling in (Ruling.INVALID, Ruling.REWRITTEN):
            return Verification.FAULTY
        if self.is_disputed(instance):
            return Verification.DISPUTED
        if self.final(instance).correction:
            return Verification.CORRECTED
        if not self.is_seen(instance):
            return Verification.UNREVIEWED
        return Verification.REWRITTEN if instance.supersedes_id else Verification.PASSED

    def affected(self) -> QuerySet[Instance]:
        """At least the instances that are corrected, or left out of scores. Any other is as recorded."""
        ruled = [row for row in self._standings.values() if row.ruling not in ("", Standing.Ruling.VALID)]
        own, scenes = self._dataset.instances, (*self._ruled_scenes, *self._rewritten_scenes)
        # Each part follows an index, where one condition with OR would read every instance.
        parts = [
            Instance.objects.exclude(ruling=""),
            Instance.objects.exclude(defect=""),
            Instance.objects.filter(supersedes__isnull=False),
            Instance.objects.filter(draft__gt=0),
            Instance.objects.filter(image__in=Instance.objects.exclude(ruling="").values("image")),
            Instance.objects.filter(version__in=[row.version_id for row in ruled if row.version_id]),
            own.filter(task__in=[row.task for row in ruled if row.dataset_id]),
            own.filter(image=None, scene_key__in=[key for _, key, image in scenes if not image]),
        ]
        first, *others = (part.values("pk") for part in parts)
        return self._instances.filter(pk__in=first.union(*others))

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

    @cached_property
    def tallies(self) -> dict[int, hooks.ReviewTally]:
        return hooks.review_tallies(dataset=self._dataset)

    @cached_property
    def _standings(self) -> dict[Subject, Standing]:
        """All but the open ones, which bear on no label and may be thousands."""
        return self._standings_among(Standing.objects.exclude(STILL_OPEN))

    @cached_property
    def _open_standings(self) -> dict[Subject, Standing]:
        return self._standings_among(Standing.objects.filter(STILL_OPEN))

    def _standings_among(self, standings: QuerySet[Standing]) -> dict[Subject, Standing]:
        # A whole dataset has far more instances than there are standings, so each standing looks for one.
        # Adding 0 stops SQLite from choosing the index of datasets over that of versions.
        held = Exists(
            Instance.objects.filter(version=OuterRef("version"))
            .alias(home=F("dataset") + 0)
            .filter(home=self._dataset.pk)
        )
        of_versions = Q(version__in=self._instances.values("version")) if self._narrowed else held
        rows = standings.filter(Q(dataset=self._dataset) | of_versions)
        return {Subject(row.version_id, row.dataset_id, row.task): row for row in rows}

    def _standing_of(self, instance: Any) -> Standing:
        return self._standings.get(subject_of(instance), _OPEN)

    def _decisions_of(self, instance: Any) -> Decisions:
        about = subject_of(instance)
        if about not in self._decisions:
            self._decisions[about] = Decisions(about)
        return self._decisions[about]

    def _origin(self, pk: int) -> tuple["Labels", Instance]:
        """A draft or a superseded instance, with the labels of its dataset."""
        origin = self._origins.get(pk) or Instance.objects.defer("scene").get(pk=pk)
        if origin.dataset_id not in self._others:
            self._others[origin.dataset_id] = Labels(origin.dataset)
        return self._others[origin.dataset_id], origin

    @cached_property
    def _origins(self) -> dict[int, Instance]:
        drafts = self._instances.filter(draft__gt=0).values("draft")
        superseded = self._instances.filter(supersedes__gt=0).values("supersedes")
        return Instance.objects.filter(pk__in=drafts.union(superseded)).defer("scene").in_bulk()

    # The final label

    @cached_property
    def _ruled_scenes(self) -> dict[_Scene, list[Any]]:
        """A world's scene is the same in every dataset that drew it, so a ruling in one reaches the others."""
        rows = Instance.objects.exclude(ruling="").exclude(ruling=Ruling.REWRITTEN).exclude(scene_key="")
        rows = rows.filter(Q(dataset=self._dataset) | Q(version__isnull=False))
        if self._narrowed:
            rows = rows.filter(scene_key__in=self._instances.values("scene_key"))
        scenes = defaultdict(list)
        # Sorted here: asked for the order of ids, SQLite would walk every instance and not the index of rulings.
        for row in sorted(rows.values_list(*FIELDS, named=True), key=lambda row: row.id):
            scenes[_scene_of(row)].append(row)
        return scenes

    @cached_property
    def _rewritten_scenes(self) -> dict[_Scene, dict[Instance, Instance]]:
        """Each rewritten question, with the rewrite that is in force."""
        rows = Instance.objects.filter(supersedes__gt=0).exclude(scene_key="").select_related("supersedes")
        if self._narrowed:
            rows = rows.filter(scene_key__in=self._instances.values("scene_key"))
        scenes: dict[_Scene, dict[Instance, Instance]] = defaultdict(dict)
        for new in sorted(rows.defer("scene", "supersedes__scene"), key=lambda row: row.pk):
            if (old := new.supersedes) and old.ruling == Ruling.REWRITTEN:
                scenes[_scene_of(old)][old] = new
        return scenes

    def _is_upset(self, instance: Any) -> bool:
        """Whether another question of its scene got another answer with its rewrite. No decision says what follows."""
        if not instance.scene_key or instance.supersedes_id:
            return False
        return any(
            (new.corrected_answer or new.answer) != self._by_world(old).answer
            for old, new in self._rewritten_scenes.get(_scene_of(instance), {}).items()
            if old.pk != instance.id and old.options == new.options
        )

    def _inherited(self, instance: Any) -> Label:
        """The label that it has without a ruling of its own."""
        if label := self._by_scene(instance):
            return label
        label = self._by_world(instance)
        if self._is_upset(instance):
            return replace(label, doubt="another question of its scene was rewritten with another answer")
        if instance.supersedes_id:
            labels, origin = self._origin(instance.supersedes_id)
            before = labels._inherited(origin)
            if before.doubt or before.answer not in (origin.answer, instance.answer):
                return replace(
                    label, doubt="a ruling on its world or scene bears on the question that it rewrites"
                )
        return label

    def _ruled_siblings(self, instance: Any) -> list[Any]:
        if not instance.scene_key:
            return []
        return [row for row in self._ruled_scenes.get(_scene_of(instance), ()) if row.id != instance.id]

    def _ruled(self, instance: Any) -> Label:
        label = Label(target_of(instance), instance.decision)
        if instance.ruling == Ruling.CORRECTED:
            label = self._corrected(instance, instance.corrected_answer, _BY_INSTANCE)
        if instance.added_answers:
            accepted = tuple(dict.fromkeys([*label.target.accepted, *instance.added_answers]))
            return Label(Target(label.target.form, accepted), label.decision, _BY_INSTANCE)
        return label

    def _corrected(self, instance: Any, answer: str, by: str) -> Label:
        decision = instance.decision and self._decisions_of(instance).behind(instance.family, answer)
        return Label(Target(form_of(instance), (answer,)), decision, by)

    def _implied(self, instance: Any, by: Any) -> Label | None:
        """The instance's label as it follows from a ruling on another question, or None if it does not follow."""
        ruled, recorded = self._ruled(by), Label(target_of(instance), instance.decision)
        if _ask_the_same(by, instance):
            accepted = ruled.target.accepted
        elif by.ruling == Ruling.VALID:
            return recorded
        elif answer := ruled.decision and self._decisions_of(by).answer(instance.family, ruled.decision):
            accepted = (answer,)
        else:
            return None
        if accepted == recorded.target.accepted:
            return replace(recorded, decision=ruled.decision)
        return Label(Target(form_of(instance), accepted), ruled.decision, _BY_SCENE)

    def _clash(self, instance: Any, own: Label, other: Any) -> bool:
        """Whether two rulings, at least one of them a correction, put one scene under two decisions."""
        if Ruling.INVALID in (instance.ruling, other.ruling):
            return False
        theirs = self._ruled(other)
        if _ask_the_same(other, instance):
            return not (own.target.accepts(theirs.answer) or theirs.target.accepts(own.answer))
        return bool(own.decision and theirs.decision) and own.decision != theirs.decision

    def _by_scene(self, instance: Any) -> Label | None:
        if not (ruled := self._ruled_siblings(instance)):
            return None
        recorded = Label(target_of(instance), instance.decision)
        if any(row.ruling == Ruling.INVALID for row in ruled):
            return replace(recorded, doubt="another question of its scene was ruled invalid")
        implied = {self._implied(instance, row) for row in ruled}
        if len(implied) > 1 or (label := implied.pop()) is None:
            return replace(
                recorded,
                doubt="another question of its scene was corrected, and its own answer does not follow",
            )
        return label

    def _by_world(self, instance: Any) -> Label:
        recorded, standing = Label(target_of(instance), instance.decision), self._standing_of(instance)
        if standing.ruling != Standing.Ruling.CORRECTED or instance.supersedes_id:
            return recorded
        answer = str(standing.corrections.get(instance.answer, instance.answer))
        label = recorded if answer == instance.answer else self._corrected(instance, answer, _BY_WORLD)
        if instance.decision and not self._decisions_of(instance).survives(
            standing.corrections, family=instance.family, decision=instance.decision
        ):
            return replace(
                label, doubt="its world's correction sets it against another question of its scene"
            )
        return label

    # Reasons to leave an instance out

    def _against_world(self, instance: Any, purpose: Purpose) -> str:
        """A rewrite has no world of its own, so it asks the instance that it replaces."""
        if instance.supersedes_id:
            labels, origin = self._origin(instance.supersedes_id)
            if (current := origin.rewrite) is None or current.pk != instance.id:
                return "a rewrite that was withdrawn"
            return labels._against_world(origin, purpose)
        status = self._standing_of(instance).status
        if status == Standing.Ruling.REJECTED:
            return "its world was rejected"
        return (
            "its world is suspect" if status == Standing.Audit.SUSPECT and purpose != Purpose.SCORING else ""
        )

    def _against_draft(self, instance: Any, label: Label, purpose: Purpose) -> str:
        if not instance.draft_id:
            return ""
        labels, draft = self._origin(instance.draft_id)
        if reason := labels.exclusion(
            draft, Purpose.RELEASE if purpose == Purpose.REVIEWED_ONLY else purpose
        ):
            return f"restyled from a draft that is left out: {reason}"
        # "Valid" says that the image is true to its draft, so it does not outrank a correction of the draft.
        if instance.ruling != Ruling.CORRECTED and labels.answer(draft) != label.answer:
            return "restyled, and its answer is no longer its draft's"
        return ""

    def _against_restyled(self, instance: Instance) -> str:
        """No program has read a restyled image, so a person must vouch for it."""
        if instance.ruling or not instance.is_restyled:
            return ""
        if self.tally(instance).disputed:
            return "restyled, flagged and not ruled on"
        return "" if self.tally(instance).complete else "restyled and not fully reviewed"


def siblings_of(instance: Instance) -> list[Instance]:
    """The other questions of its scene that a ruling on it reaches, in any dataset."""
    if not instance.scene_key:
        return []
    rows = Instance.objects.filter(image=instance.image_id, scene_key=instance.scene_key).exclude(
        pk=instance.pk
    )
    return [each for each in rows.defer("scene").order_by("pk") if _scene_of(each) == _scene_of(instance)]


def _ask_the_same(first: Any, second: Any) -> bool:
    """The order of the options plays no part, as some benchmarks repeat a question with them rotated."""
    return (first.question, sorted(first.options)) == (second.question, sorted(second.options))


def _scene_of(instance: Any) -> _Scene:
    """A restyled image shares its draft's scene key, but a ruling on it speaks of other pixels."""
    return subject_of(instance), instance.scene_key, instance.image_id
