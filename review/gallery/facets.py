"""What the gallery filters and sorts by, as arrays with an entry for each of a dataset's instances.

The labels, the models' responses and the suspects are asked once, and the answers are kept until they change.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from django.db.models import CharField, Count, Max, QuerySet, Sum, TextField, Value
from django.db.models.functions import Cast, Coalesce
from numpy.typing import NDArray

from pixelproof.apps.catalog.models import Dataset, DatasetVersion, Instance
from pixelproof.apps.catalog.services.final_label import Label, Verification
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import perhaps_reached
from pixelproof.apps.evaluations.services import consensus
from pixelproof.formats.cells import cells_of
from pixelproof.infrastructure.columns import coded, integers, packed_columns, unpacked
from pixelproof.infrastructure.kept import keep, kept
from review.gallery.params import CORRECTED, DISPUTED, LEFT_OUT, PASSED, STATES, SUPERSEDED, UNREVIEWED
from review.models import Assignment, Reviewer, Ruling
from review.models.assignments import FLAGS

_Part = TypeVar("_Part")
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
# Fields of an instance that are offered beside its imported columns.
_OWN_COLUMNS = ("answer_kind", "difficulty", "experiment", "family", "profile")
_SAMPLED = 1000  # rows, in which the names of columns are looked for
_FEW = 500  # rulings or instances. Beyond that, it is as quick to ask about the whole dataset
_OF_VERIFICATION = {
    Verification.UNREVIEWED: UNREVIEWED,
    Verification.PASSED: PASSED,
    Verification.CORRECTED: CORRECTED,
    Verification.REWRITTEN: CORRECTED,
}


def state_of(label: Label, verification: Verification) -> str:
    """One of STATES. It is the verification, but for what a defect or a ruling elsewhere keeps out of scores."""
    if label.is_superseded:
        return SUPERSEDED
    if verification == Verification.DISPUTED:
        return DISPUTED
    awaits_a_label = not (label.answer or label.ruled_on) and label.came_unlabelled
    return LEFT_OUT if label.left_out and not awaits_a_label else _OF_VERIFICATION[verification]


def states_of(dataset: Dataset, few: QuerySet[Instance]) -> Iterator[tuple[Instance, Label, str]]:
    """Each of these with its label and its state. Nothing that is kept plays a part."""
    labels = Labels(dataset, few)
    for instance in few.defer("scene", "extra"):
        yield instance, (label := labels.final(instance)), state_of(label, labels.verification(instance))


class Facet(NamedTuple):
    """A text for each instance, as its place in `names`."""

    names: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: list[str]) -> "Facet":
        names, codes = coded(texts, key=lambda text: (len(text) if text.isdecimal() else 1000, text))
        return cls(names, codes.astype(np.int32))

    def taken(self, places: NDArray[np.integer[Any]]) -> "Facet":
        return Facet(self.names, self.codes[places])

    def at(self, place: int) -> str:
        return self.names[int(self.codes[place])]

    def equals(self, name: str) -> Mask:
        found: Mask = self.codes == (self.names.index(name) if name in self.names else -1)
        return found

    def counts(self, among: Mask) -> dict[str, int]:
        counts = np.bincount(self.codes[among], minlength=len(self.names))
        return dict(zip(self.names, counts.tolist(), strict=True))

    def but(self, places: Places, texts: list[str]) -> "Facet":
        """With other texts at these places."""
        known = {name: code for code, name in enumerate(dict.fromkeys([*self.names, *texts]))}
        codes = self.codes.copy()
        codes[places] = [known[text] for text in texts]
        return Facet(list(known), codes)


class Order(NamedTuple):
    """The instances, with the likeliest fault first."""

    places: Places
    evidence: object  # the stamp of the reviews and rulings that it knows
    caveat: str
    signs: dict[int, str]  # by id, the faults that a row itself shows


class _Rows(NamedTuple):
    ids: NDArray[np.int64]
    tasks: Facet
    recorded: Facet
    defective: Mask
    column_names: list[str]


class _Rulings(NamedTuple):
    """Of every dataset. A ruling's record never changes: a later one replaces it."""

    total: int
    latest: int  # its id


class _Checked(NamedTuple):
    rulings: _Rulings  # that it knows
    states: Facet
    flagged: dict[str, Mask]  # by kind of flag
    corrected: dict[int, str]  # by id, the label that a ruling has given it
    corrections: dict[int, object]  # by id, what a ruling has made of its answers

    def but(
        self, rulings: _Rulings, ids: NDArray[np.int64], found: Iterable[tuple[int, Label, str]]
    ) -> "_Checked":
        """With these labels and states, each after its instance's id."""
        states, corrected, corrections = {}, dict(self.corrected), dict(self.corrections)
        for pk, label, state in found:
            states[pk] = state
            if label.correction:
                corrected[pk], corrections[pk] = label.answer, (label.target.accepted, label.target.added)
            elif pk in corrected:
                del corrected[pk], corrections[pk]
        changed = self.states.but(np.searchsorted(ids, list(states)), list(states.values()))
        return _Checked(rulings, changed, self.flagged, corrected, corrections)


class Facets:
    """Use it inside one moment of the database. The arrays follow the order of `ids`."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        size = dataset.instances.aggregate(Count("pk"), Max("pk"))
        self._rows_stamp = (dataset.created_at, dataset.version_number, dataset.metric, size)
        self.ids, self.tasks, self._recorded, self.defective, self.column_names = self._kept(
            "rows", None, self._read_rows
        )
        checked = self._kept("checked", self._other_evidence, self._read_checked)
        if checked.rulings != self._rulings:
            checked = self._keep("checked", self._other_evidence, self._caught_up(checked))
        _, self.states, self.flagged, corrected, self._corrections = checked
        self.labels = self._recorded.but(self.places(corrected), list(corrected.values()))

    def places(self, ids: Iterable[int]) -> Places:
        return np.searchsorted(self.ids, np.fromiter(ids, np.int64))

    def column(self, name: str) -> Facet:
        part = f"column-{hashlib.sha256(name.encode()).hexdigest()}"
        return self._kept(part, None, lambda: self._read_column(name))

    @cached_property
    def models(self) -> consensus.Consensus:
        return self._kept(
            "consensus", self._responses, lambda: consensus.read_consensus(self.dataset, self.ids)
        )

    @property
    def models_answer(self) -> Facet:
        return Facet(self.models.answers, self.models.commonest)

    @cached_property
    def models_right(self) -> consensus.Counts:
        """How many give an answer that the final label accepts. It is worked out again only where that changed."""
        recorded, nothing = self.models.right_as_recorded, dict[int, object]()
        known, right = self._kept("right", self._responses, lambda: (nothing, recorded.copy()))
        ids = known.keys() | self._corrections.keys() if self.models.answered.any() else ()
        if changed := [pk for pk in ids if known.get(pk) != self._corrections.get(pk)]:
            gained, places = consensus.turned_by_rulings(self.dataset, changed), self.places(changed)
            right[places] = recorded[places] + [gained[pk] for pk in changed]
            self._keep("right", self._responses, (self._corrections, right))
        return right

    def suspicion(self, *, afresh: bool) -> Order:
        """Ranking a large dataset takes seconds, and whoever works through it needs an order that holds still.

        So later reviews and rulings count only once a study closes, or if it is asked for `afresh`.
        """
        closed = sorted(self.dataset.studies.filter(status="closed").values_list("pk", flat=True))
        order = self._kept("suspicion", stamp := (self._responses, closed), self._rank)
        return self._keep("suspicion", stamp, self._rank()) if afresh and self.is_outdated(order) else order

    def is_outdated(self, order: Order) -> bool:
        return order.evidence != self._evidence

    def _kept(self, part: str, stamp: object, make: Callable[[], _Part]) -> _Part:
        return kept(f"{part}/{self.dataset.pk}", (self._rows_stamp, stamp), make)

    def _keep(self, part: str, stamp: object, value: _Part) -> _Part:
        return keep(f"{part}/{self.dataset.pk}", (self._rows_stamp, stamp), value)

    @cached_property
    def _responses(self) -> object:
        return consensus.responses_stamp(self.dataset)

    @property
    def _evidence(self) -> object:
        """Every dataset's rulings and updates count, since those of a world, a scene or a draft reach others."""
        return self._rulings, self._other_evidence

    @cached_property
    def _rulings(self) -> _Rulings:
        return _Rulings(**Ruling.objects.aggregate(total=Count("pk"), latest=Max("pk", default=0)))

    @cached_property
    def _other_evidence(self) -> object:
        people = Reviewer.objects.filter(study__dataset=self.dataset)
        done = Assignment.objects.filter(reviewer__in=people, state=Assignment.State.DONE)
        excluded = sorted(people.exclude(excluded_at=None).values_list("pk", flat=True))
        return (
            DatasetVersion.objects.filter(number__gt=1).aggregate(Max("pk")),
            done.aggregate(Count("pk"), Sum("revision")),
            excluded,
        )

    def _in_order(self, *fields: Any) -> tuple[NDArray[np.int64], list[Facet]]:
        """The ids, and a facet for each field."""
        pks, *texts = packed_columns(self.dataset.instances.all(), "pk", *fields)
        order = np.argsort(ids := integers(pks))
        return ids[order], [Facet.of(unpacked(each)).taken(order) for each in texts]

    def _read_rows(self) -> _Rows:
        ids, (tasks, answers) = self._in_order("task", "answer")
        sample = Instance.objects.filter(pk__in=ids[:: len(ids) // _SAMPLED + 1].tolist())
        rows = list(sample.values("extra", *_OWN_COLUMNS))
        imported = {name for row in rows for name, text in cells_of(row["extra"]) if text}
        varied = {name for name in _OWN_COLUMNS if len({row[name] for row in rows}) > 1}
        defective = integers(packed_columns(self.dataset.instances.exclude(defect=""), "pk")[0])
        return _Rows(ids, tasks, answers, np.isin(ids, defective), sorted(imported | varied))

    def _read_column(self, name: str) -> Facet:
        _, [extras] = self._in_order(Cast("extra", TextField()))
        cells = Facet.of([dict(cells_of(json.loads(text))).get(name, "") for text in extras.names])
        if name in _OWN_COLUMNS and not any(cells.names):
            return self._in_order(Coalesce(Cast(name, CharField()), Value("")))[1][0]
        return cells.taken(extras.codes)

    def _caught_up(self, checked: _Checked) -> _Checked:
        """After a few rulings on this dataset's instances, it asks only about those that they may reach."""
        since = Ruling.objects.filter(pk__gt=checked.rulings.latest)
        homes = list(since.values_list("instance__dataset", flat=True)[:_FEW])
        are_all = checked.rulings.total + len(homes) == self._rulings.total
        if are_all and set(homes) == {self.dataset.pk}:
            reached = perhaps_reached(self.dataset, Instance.objects.filter(pk__in=since.values("instance")))
            if len(ids := list(reached.values_list("pk", flat=True)[:_FEW])) < _FEW:
                found = states_of(self.dataset, Instance.objects.filter(pk__in=ids))
                return checked.but(
                    self._rulings, self.ids, ((each.pk, label, state) for each, label, state in found)
                )
        return self._read_checked()

    def _read_checked(self) -> _Checked:
        labels, states = Labels(self.dataset), list(STATES)
        codes = np.where(np.isin(self.ids, labels.reviewed()), states.index(PASSED), states.index(UNREVIEWED))
        reviews = Assignment.objects.counted().filter(
            item__study__dataset=self.dataset, state=Assignment.State.DONE, valid=False
        )
        flags = list(reviews.values_list("item__instance", *(f"flag_{kind}" for kind in FLAGS)))
        raised = {kind: [row[0] for row in flags if row[at]] for at, kind in enumerate(FLAGS, 1)}
        raised["any"] = [row[0] for row in flags]
        flagged = {kind: np.isin(self.ids, ids) for kind, ids in raised.items()}
        found = ((row.id, label, state_of(label, how)) for row, label, how in labels.verifications())
        plain = _Checked(self._rulings, Facet(states, codes.astype(np.int32)), flagged, {}, {})
        return plain.but(self._rulings, self.ids, found)

    def _rank(self) -> Order:
        from review.suspects.listing import Filters, Suspects  # noqa: PLC0415 - it loads SciPy

        if not len(self.ids):
            return Order(np.zeros(0, np.intp), self._evidence, "", {})
        suspects = Suspects(self.dataset)
        found = suspects.found
        ranked = self.places(found.ids[suspects.ranked(Filters())])
        settled = np.setdiff1d(np.arange(len(self.ids)), ranked)
        signs = {
            found.rows[at].id: " ".join(sign.reason for sign in each) for at, each in found.signs.items()
        }
        return Order(np.concatenate([ranked, settled]), self._evidence, suspects.caveat, signs)
