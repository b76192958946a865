"""Works out which rulings reach an instance, and the answer that they leave it with. Only `labels` asks here.

A ruling on the instance outranks one on a copy of it. Next comes its scene, and last its world.

A ruling stays on its instance when an update retires that, and still reaches the copies. So it follows a question from
version to version, even one that gains options. Where a later version gives the question a key that contradicts it, or
an option that may mend it, the ruling is set aside: the instance is then contested, until it has a ruling of its own.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from pixelproof.answers import Kind, Target
from pixelproof.apps.catalog.models import Dataset, Instance, Standing, is_unlabelled
from pixelproof.apps.catalog.services.copies import find_reached, narrowed, perhaps_copies
from pixelproof.apps.catalog.services.decisions import Decisions
from pixelproof.apps.catalog.services.label_rows import LabelRow, label_rows
from pixelproof.apps.catalog.services.standings import STILL_OPEN, Subject, subject_of
from pixelproof.infrastructure.planning import one_of

Ruling = Instance.Ruling
INSTANCE, COPY, SCENE, WORLD = "instance", "copy", "scene", "world"
_DROPPING = (Ruling.INVALID, Ruling.REWRITTEN)
_OPEN = Standing()
_Scene = tuple[Subject, str, str | None]


class Reached(NamedTuple):
    target: Target
    decision: str  # empty where a correction leaves it unknown
    corrected_by: str = ""  # INSTANCE, COPY, SCENE or WORLD
    doubt: str = ""  # why a ruling leaves it with no label to trust
    doubted_by: str = ""

    def doubted(self, by: str, why: str) -> "Reached":
        return self._replace(doubt=why, doubted_by=by)


class EarlierRulings(NamedTuple):
    """Stands in for stored rulings, to give the labels as they were before some were made."""

    # By an instance's id: its ruling, its corrected answer and its added answers.
    instances: Mapping[int, tuple[str, str, list[str]]] = {}
    # By a standing's id: its ruling and its corrections.
    standings: Mapping[int, tuple[str, dict[str, str]]] = {}
    # The rows are those that the dataset had at this time. None is now.
    rows_at: datetime | None = None


class Reach:
    """The rulings that bear on a dataset, each kind read once. `among` narrows it to some of the instances."""

    def __init__(self, dataset: Dataset, among: QuerySet[Instance] | None, earlier: EarlierRulings) -> None:
        self._dataset, self._narrowed, self.earlier = dataset, among is not None, earlier
        number = dataset.version_before_updates(earlier.rows_at)
        self.instances = dataset.instances_in(number) if among is None else among.order_by()
        self._version = number or math.inf
        self._decisions: dict[Subject, Decisions] = {}

    def row(self, instance: Instance | LabelRow) -> LabelRow:
        """Every row that the other methods take has passed through here."""
        row = instance if isinstance(instance, LabelRow) else LabelRow.of(instance)
        if row.retired_in > self._version:
            row = row._replace(retired_in=0)
        if not (then := self.earlier.instances.get(row.id)):
            return row
        return row._replace(ruling=then[0], corrected_answer=then[1], added_answers=then[2])

    def of(self, row: LabelRow, superseded: Callable[[int], tuple[Reached, str]]) -> Reached:
        """`superseded` gives `inherited` and the recorded answer of the instance that a rewrite replaces."""
        if row.ruling:
            found = self._ruled(row)
            if any(self._clash(row, found, other) for other in self.ruled_copies(row)):
                return found.doubted(COPY, "the rulings on it and on a copy of it contradict each other")
        elif self.ruled_copies(row):
            found = self._by_copies(row)
        else:
            return self.inherited(row, superseded)
        if not found.doubt and any(self._clash(row, found, other) for other in self.ruled_siblings(row)):
            return found.doubted(SCENE, "the rulings on its scene contradict each other")
        return found

    def inherited(self, row: LabelRow, superseded: Callable[[int], tuple[Reached, str]]) -> Reached:
        """What its scene and its world make of it."""
        if self.ruled_siblings(row):
            return self._by_scene(row)
        found = self._by_world(row)
        if self._is_upset(row):
            return found.doubted(SCENE, "another question of its scene was rewritten with another answer")
        if row.supersedes_id:
            before, recorded = superseded(row.supersedes_id)
            if before.doubt or before.target.answer not in (recorded, row.answer):
                why = f"a ruling on its {row.task_noun} or scene bears on the question that it rewrites"
                return found.doubted(WORLD, why)
        return found

    def implied(self, row: LabelRow, by: LabelRow) -> Reached | None:
        """What follows from a ruling on another question of its scene, or None if nothing does."""
        if _ask_the_same(by, row):
            return self._like(row, by, SCENE)
        ruled, recorded = self._ruled(by), self._recorded(row)
        if by.ruling == Ruling.VALID:
            return recorded
        if not (answer := ruled.decision and self._decisions_of(by).answer(row.family, ruled.decision)):
            return None
        if (answer,) == recorded.target.accepted:
            return recorded._replace(decision=ruled.decision)
        return Reached(recorded.target.corrected(answer), ruled.decision, SCENE)

    def ruled_copies(self, row: LabelRow) -> list[LabelRow]:
        """Those whose rulings reach it. One that drops the question holds whatever the key has become."""
        return [
            each
            for each in self._latest_copies(row)
            if each.ruling in _DROPPING or not self._sets_aside(row, each)
        ]

    def contested_by(self, row: LabelRow) -> str:
        """The ruling that an update has put in doubt, as words that complete "ruled ...". Empty if there is none."""
        if row.ruling or row.retired_in or (row.added_in == 1 and row.id not in self._ruled_copies):
            return ""
        for each in self._latest_copies(row):
            if self._sets_aside(row, each) or (each.ruling == Ruling.REWRITTEN and each.retired_in):
                answer = self._ruled(each).target.answer
                return each.ruling if each.ruling in _DROPPING else f"to have the answer {answer}"
        corrections = self.standing(row.subject).corrections
        is_adopted = row.change == Instance.Change.REKEYED and row.answer in corrections.values()
        if self._came_after_world_ruling(row) and not (is_adopted or self.ruled_copies(row)):
            right = corrections.get(row.answer, row.answer)
            return f"to have the answer {right}, with its whole task" if right != row.answer else ""
        return ""

    def _latest_copies(self, row: LabelRow) -> list[LabelRow]:
        """Its ruled copies, less those whose word a later version's has replaced."""
        if not (found := self._ruled_copies.get(row.id)):
            return []
        # A rewrite is not superseded by a question that it happens to repeat, such as its own earlier form.
        found = [
            each
            for each in found
            if self._came_in_time(each, row) and not (row.supersedes_id and each.ruling == Ruling.REWRITTEN)
            if row.added_in > each.added_in or _ask_the_same(each, row)
        ]

        def lasted_until(each: LabelRow) -> float:
            return min(each.retired_in or math.inf, row.retired_in or math.inf)

        latest = max(map(lasted_until, [row, *found] if row.ruling else found), default=0)
        found = [each for each in found if lasted_until(each) == latest]
        if not row.ruling and any(each.added_in >= row.added_in for each in found):
            return [each for each in found if not self._sets_aside(row, each)]  # someone has ruled since
        return found

    def _sets_aside(self, row: LabelRow, ruled: LabelRow) -> bool:
        """Whether it came later than a ruled copy, with a key that is neither that one's nor what was ruled.

        Further options count as such a key where they may mend the fault: that of a dropped row, or a defect.
        """
        if row.ruling or row.added_in <= ruled.added_in:
            return False
        own = self._answers(row, self._recorded(row))
        may_be_mended = not _ask_the_same(ruled, row) and (
            ruled.ruling in _DROPPING or (ruled.defect and not row.defect)
        )
        if own == self._answers(row, self._recorded(ruled)) and not may_be_mended:
            return False
        return ruled.ruling in _DROPPING or not own <= self._answers(row, self._ruled(ruled))

    @staticmethod
    def _answers(row: LabelRow, found: Reached) -> set[str]:
        return set(map(row.form.key, found.target.accepted))

    def _came_in_time(self, ruled: LabelRow, row: LabelRow) -> bool:
        """A ruling on a later version's instance does not reach back."""
        return ruled.added_in <= self._version and ruled.added_in < (row.retired_in or math.inf)

    def _were_together(self, ruled: LabelRow, row: LabelRow) -> bool:
        """Whether one version held both. A mended row owes nothing to the scene that it has replaced."""
        return self._came_in_time(ruled, row) and row.added_in < (ruled.retired_in or math.inf)

    def _came_after_world_ruling(self, row: LabelRow) -> bool:
        """Then the source may have mended its key already, and correcting it again would break it."""
        standing = self.standing(row.subject)
        is_later = row.added_in > standing.ruled_in and row.change != Instance.Change.UNCHANGED
        return is_later and standing.ruling == Standing.Ruling.CORRECTED

    def ruled_siblings(self, row: LabelRow) -> list[LabelRow]:
        if not row.scene_key:
            return []
        return [
            each
            for each in self._ruled_scenes.get(_scene_of(row), ())
            if each.id != row.id
            and self._were_together(each, row)
            and not (_ask_the_same(each, row) and self._sets_aside(row, each))
        ]

    def standing(self, about: Subject) -> Standing:
        """Every open one is the same unsaved standing."""
        return self.standings.get(about, _OPEN)

    @cached_property
    def standings(self) -> Mapping[Subject, Standing]:
        """All but the open ones, which bear on no label and may be thousands."""
        found = self.standings_among(Standing.objects.filter(~STILL_OPEN | Q(pk__in=self.earlier.standings)))
        for each in found.values():
            each.ruling, each.corrections = self.earlier.standings.get(
                each.pk, (each.ruling, each.corrections)
            )
        return found

    def standings_among(self, standings: QuerySet[Standing]) -> dict[Subject, Standing]:
        # A whole dataset has far more instances than there are standings, so each standing looks for one.
        # Adding 0 stops SQLite from choosing the index of datasets over that of versions.
        held = Exists(
            Instance.objects.filter(version=OuterRef("version"))
            .alias(home=F("dataset") + 0)
            .filter(home=self._dataset.pk)
        )
        of_versions = Q(version__in=self.instances.values("version")) if self._narrowed else held
        rows = standings.filter(Q(dataset=self._dataset) | of_versions)
        return {Subject(row.version_id, row.dataset_id, row.task): row for row in rows}

    def affected(self) -> QuerySet[Instance]:
        ruled = [row for row in self.standings.values() if row.ruling not in ("", Standing.Ruling.VALID)]
        own, scenes = self._dataset.every_instance, (*self._ruled_scenes, *self._rewritten_scenes)
        # Each part follows an index, where one condition with OR would read every instance.
        parts = [
            self._with_ruling,
            Instance.objects.exclude(defect=""),
            Instance.objects.filter(answer=""),
            Instance.objects.filter(supersedes__isnull=False),
            Instance.objects.filter(draft__gt=0),
            Instance.objects.filter(one_of("pk", self._ruled_copies)),
            Instance.objects.filter(one_of("image", {image for _, _, image in scenes if image})),
            Instance.objects.filter(version__in=[row.version_id for row in ruled if row.version_id]),
            own.filter(task__in=[row.task for row in ruled if row.dataset_id]),
            own.filter(one_of("scene_key", {key for _, key, image in scenes if not image}), image=None),
        ]
        if self._narrowed:
            parts.append(self.instances.filter(retired_in__gt=0))
        first, *others = (part.values("pk") for part in parts)
        return self.instances.filter(pk__in=first.union(*others))

    @cached_property
    def _with_ruling(self) -> QuerySet[Instance]:
        """In any dataset. Under earlier rulings, some of them have none."""
        stored = Instance.objects.exclude(ruling="")
        if not (once := [pk for pk, (ruling, _, _) in self.earlier.instances.items() if ruling]):
            return stored
        return Instance.objects.filter(
            pk__in=stored.values("pk").union(Instance.objects.filter(pk__in=once).values("pk"))
        )

    def _ruled_rows(self, instances: QuerySet[Instance]) -> list[LabelRow]:
        # Sorted here: asked for the order of ids, SQLite would walk every instance and not the index of rulings.
        return sorted(
            (row for row in map(self.row, label_rows(instances)) if row.ruling), key=lambda row: row.id
        )

    @cached_property
    def _ruled_copies(self) -> dict[int, list[LabelRow]]:
        # Adding 0 makes SQLite take the index of rulings, and not walk the dataset.
        ruled: QuerySet[Instance] = self._with_ruling.alias(home=F("dataset") + 0).filter(
            home=self._dataset.pk
        )
        if self._narrowed:
            ruled = narrowed(ruled, to_copies_of=self.instances)
        if not (copies := find_reached(of=ruled, among=self.instances)):
            return {}
        reaching = Instance.objects.filter(one_of("pk", {pk for others in copies.values() for pk in others}))
        rows = {row.id: row for row in self._ruled_rows(reaching)}
        return {pk: [rows[each] for each in others if each in rows] for pk, others in copies.items()}

    @cached_property
    def _ruled_scenes(self) -> dict[_Scene, list[LabelRow]]:
        """A world's scene is the same in every dataset that drew it, so a ruling in one reaches the others."""
        rows = self._with_ruling.exclude(scene_key="").filter(
            Q(dataset=self._dataset) | Q(version__isnull=False)
        )
        if self._narrowed:
            rows = rows.filter(scene_key__in=self.instances.values("scene_key"))
        scenes = defaultdict(list)
        for row in self._ruled_rows(rows):
            # A first label corrects nothing, so it casts no doubt on the rest of its scene.
            if row.ruling != Ruling.REWRITTEN and not (row.ruling == Ruling.CORRECTED and is_unlabelled(row)):
                scenes[_scene_of(row)].append(row)
        return scenes

    @cached_property
    def _rewritten_scenes(self) -> dict[_Scene, dict[int, tuple[LabelRow, LabelRow]]]:
        """Each rewritten question, with the rewrite that is in force."""
        rows = Instance.objects.filter(supersedes__gt=0).exclude(scene_key="").select_related("supersedes")
        if self._narrowed:
            rows = rows.filter(scene_key__in=self.instances.values("scene_key"))
        scenes: dict[_Scene, dict[int, tuple[LabelRow, LabelRow]]] = defaultdict(dict)
        for new in sorted(rows.defer("scene", "supersedes__scene"), key=lambda row: row.pk):
            if new.supersedes and (old := self.row(new.supersedes)).ruling == Ruling.REWRITTEN:
                scenes[_scene_of(old)][old.id] = old, self.row(new)
        return scenes

    def _decisions_of(self, row: LabelRow) -> Decisions:
        if row.subject not in self._decisions:
            self._decisions[row.subject] = Decisions(row.subject)
        return self._decisions[row.subject]

    def _recorded(self, row: LabelRow) -> Reached:
        return Reached(self._dataset.target_of(row), row.decision)

    def _ruled(self, row: LabelRow) -> Reached:
        found = self._recorded(row)
        if row.ruling == Ruling.CORRECTED:
            found = self._changed(row, found.target.corrected(row.corrected_answer), INSTANCE)
        if row.added_answers:
            return Reached(found.target.accepting(row.added_answers), found.decision, INSTANCE)
        return found

    def _changed(self, row: LabelRow, target: Target, by: str) -> Reached:
        if target.answer == row.answer or not row.decision:
            return Reached(target, row.decision, by)
        return Reached(target, self._decisions_of(row).behind(row.family, target.answer), by)

    def _like(self, row: LabelRow, other: LabelRow, by: str) -> Reached:
        """What follows from the ruling on an instance that asks the same."""
        recorded, ruled, form = self._recorded(row), self._ruled(other).target, row.form

        def reordered(answers: tuple[str, ...]) -> tuple[str, ...]:
            return tuple((form.kind == Kind.MULTIPLE and form.parse(each)) or each for each in answers)

        if other.ruling == Ruling.VALID and form.key(ruled.answer) == form.key(row.answer):
            target = recorded.target.accepting(reordered(ruled.added))
        elif row.added_in > other.added_in and self._answers(row, recorded) <= set(
            map(form.key, ruled.accepted)
        ):
            # The source has adopted the ruling, or one of the answers that it accepts.
            target = recorded.target.accepting(
                [each for each in reordered(ruled.accepted) if not recorded.target.matches(each)]
            )
        else:
            target = replace(
                ruled, form=form, accepted=reordered(ruled.accepted), added=reordered(ruled.added)
            )
        if (target.accepted, target.added) == (recorded.target.accepted, ()):
            return recorded
        return self._changed(row, target, by)

    def _clash(self, row: LabelRow, own: Reached, other: LabelRow) -> bool:
        """Whether two rulings give one question two answers, or put one scene under two decisions."""
        if row.ruling == Ruling.INVALID or other.ruling in (Ruling.INVALID, Ruling.REWRITTEN):
            return False
        theirs = self._ruled(other)
        if _ask_the_same(other, row):
            return _contradict(own.target, theirs.target)
        return bool(own.decision and theirs.decision) and own.decision != theirs.decision

    def _by_copies(self, row: LabelRow) -> Reached:
        copies = self.ruled_copies(row)
        for ruling, words in ((Ruling.INVALID, "ruled invalid"), (Ruling.REWRITTEN, "rewritten")):
            if any(each.ruling == ruling for each in copies):
                return self._recorded(row).doubted(COPY, f"a copy of it was {words}")
        found = list(dict.fromkeys(self._like(row, each, COPY) for each in copies))
        if any(_contradict(first.target, second.target) for first, second in combinations(found, 2)):
            return self._recorded(row).doubted(COPY, "the rulings on its copies contradict each other")
        return max(found, key=lambda each: len(each.target.added))

    def _by_scene(self, row: LabelRow) -> Reached:
        siblings = self.ruled_siblings(row)
        if any(each.ruling == Ruling.INVALID for each in siblings):
            return self._recorded(row).doubted(SCENE, "another question of its scene was ruled invalid")
        implied = {self.implied(row, each) for each in siblings}
        if len(implied) > 1 or (found := implied.pop()) is None:
            why = "another question of its scene was corrected, and its own answer does not follow"
            return self._recorded(row).doubted(SCENE, why)
        return found

    def _by_world(self, row: LabelRow) -> Reached:
        found, standing = self._recorded(row), self.standing(row.subject)
        if (
            standing.ruling != Standing.Ruling.CORRECTED
            or row.supersedes_id
            or self._came_after_world_ruling(row)
        ):
            return found
        if (answer := str(standing.corrections.get(row.answer, row.answer))) != row.answer:
            found = self._changed(row, found.target.corrected(answer), WORLD)
        if row.decision and not self._decisions_of(row).survives(
            standing.corrections, family=row.family, decision=row.decision
        ):
            return found.doubted(
                WORLD, "its world's correction sets it against another question of its scene"
            )
        return found

    def _is_upset(self, row: LabelRow) -> bool:
        """Whether another question of its scene got another answer with its rewrite. No decision says what follows."""
        if not row.scene_key or row.supersedes_id:
            return False
        return any(
            (new.corrected_answer or new.answer) != self._by_world(old).target.answer
            for old, new in self._rewritten_scenes.get(_scene_of(row), {}).values()
            if old.id != row.id and old.options == new.options and self._were_together(old, row)
        )


def siblings_of(instance: Instance) -> list[Instance]:
    """The other questions of its scene that a ruling on it reaches, in any dataset."""
    if not instance.scene_key:
        return []
    rows = Instance.current.filter(image=instance.image_id, scene_key=instance.scene_key)
    others = rows.exclude(pk=instance.pk).defer("scene").order_by("pk")
    return [each for each in others if _scene_of(each) == _scene_of(instance)]


def perhaps_reached(dataset: Dataset, ruled: QuerySet[Instance]) -> QuerySet[Instance]:
    """At least the dataset's instances whose label or verification can change with a ruling on one of these."""
    parts: list[QuerySet[Instance]] = [
        Instance.objects.filter(perhaps_copies(ruled)),
        Instance.objects.filter(supersedes__gt=0),
        Instance.objects.filter(draft__gt=0),
    ]
    if (in_scenes := ruled.exclude(scene_key="")).exists():
        parts.append(dataset.instances.filter(scene_key__in=in_scenes.values("scene_key")))
    first, *others = (part.values("pk") for part in parts)
    return dataset.instances.filter(pk__in=first.union(*others))


def copies_of(instance: Instance) -> list[Instance]:
    """In every version of its dataset, with those that its ruling reaches and those whose rulings reach it."""
    every, own = instance.dataset.every_instance, Instance.objects.filter(pk=instance.pk)
    found = set(find_reached(of=own, among=every))
    if instance.added_in > 1:
        found.update(*find_reached(of=every.filter(perhaps_copies(own)), among=own).values())
    return sorted(every.defer("scene").in_bulk(found).values(), key=lambda each: each.pk)


def _contradict(first: Target, second: Target) -> bool:
    return not (first.accepts(second.answer) or second.accepts(first.answer))


def _ask_the_same(first: LabelRow, second: LabelRow) -> bool:
    """The order of the options plays no part, as some benchmarks repeat a question with them rotated."""
    return (first.question, sorted(first.options)) == (second.question, sorted(second.options))


def _scene_of(row: Instance | LabelRow) -> _Scene:
    """A restyled image shares its draft's scene key, but a ruling on it speaks of other pixels."""
    return row.subject if isinstance(row, LabelRow) else subject_of(row), row.scene_key, row.image_id
