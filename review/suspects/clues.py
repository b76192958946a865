"""Reads what bears on single instances: the rows themselves, the models' answers, and people's reviews."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from pixelproof.answers import Kind, Target
from pixelproof.apps.catalog.models import Dataset, Instance, form_of
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.apps.catalog.services.label_rows import LabelRow
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import EarlierRulings
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.infrastructure.columns import integers, packed_columns, unpacked
from pixelproof.stats.suspects import probabilities, rates, votes
from pixelproof.stats.suspects.rates import Clues, Integers, Reviewed, Said
from review.models import Assignment
from review.suspects.signs import ClueRow, Sign, find_signs

_LISTS = ("options", "more_images", "accepted_answers")
_FEWEST_OPEN, _MOST_OPEN = 4, 30  # how many answers a guess at an open question chooses from

# An answer, how many gave it, and their weight. None is any answer that the label accepts.
Backing = tuple[str | None, int, float]


class Classified(NamedTuple):
    """What a classifier's probabilities say of one instance."""

    model: str
    of_label: float
    other: str | None  # the option that it finds likeliest, unless the label accepts that
    of_other: float


class _Responses(NamedTuple):
    instance: Integers
    evaluator: Integers
    right: Any
    answer: list[str]
    probabilities: list[str | None]  # as JSON


class Review(NamedTuple):
    """A blind answer, a verdict, or both."""

    study: int
    answered: bool
    answer: str | None
    matches: bool
    valid: bool | None  # None until the verdict
    after_proof: bool
    finished: bool  # by a verdict, or in a quick study by an answer that matched
    reworded: bool  # it matches only by their own word, "Same answer"

    @property
    def doubts(self) -> bool:
        return self.valid is False or (self.answered and not self.matches)

    @property
    def said(self) -> Said:
        if not self.answered:
            return Said.VALID if self.valid else Said.FLAGGED
        # A proof can talk a reviewer into a wrong label, so giving in to one says nothing.
        if self.valid is None or (self.valid and self.after_proof and not self.matches):
            return Said.MATCHING if self.matches else Said.DIFFERING
        if self.valid:
            return Said.VALID_MATCHING if self.matches else Said.VALID_DIFFERING
        return Said.FLAGGED_MATCHING if self.matches else Said.FLAGGED_DIFFERING


@dataclass
class Heard:
    """What people have said of one instance that has a review."""

    reviews: list[Review] = field(default_factory=list)
    ruled_faulty: bool | None = None  # None without a ruling
    at_random: bool = False  # some study drew it at random

    def inherit(self, earlier: "Heard") -> None:
        """Adds what was said of a retired instance with the same question and key."""
        self.reviews[:0] = earlier.reviews
        self.ruled_faulty = earlier.ruled_faulty if self.ruled_faulty is None else self.ruled_faulty
        self.at_random |= earlier.at_random

    @property
    def verdicts(self) -> list[bool]:
        """For each finished review, whether it raised no flag."""
        return [review.valid is not False for review in self.reviews if review.finished]

    @property
    def faulty(self) -> bool | None:
        """By the ruling, or else by whether at least half of the verdicts flag it. None without either."""
        if self.ruled_faulty is not None:
            return self.ruled_faulty
        return 2 * sum(self.verdicts) <= len(self.verdicts) if self.verdicts else None


class Scope(NamedTuple):
    """Which evidence counts. A closed hunt narrows it to what there was at its close."""

    rulings: EarlierRulings = EarlierRulings()
    instances: Q = Q()
    reviews: Q = Q()
    responses: Q = Q()


EVERYTHING = Scope()


def read_rulings(dataset: Dataset, among: QuerySet[Instance], scope: Scope = EVERYTHING) -> dict[int, bool]:
    """By id, for the instances with a ruling of their own: whether it found them faulty as they were recorded."""
    ruled = among.filter(~Q(ruling="") | Q(pk__in=scope.rulings.instances))
    found = Labels(dataset, ruled, scope.rulings).each(ruled)
    return {
        row.id: label.ruled_on == "instance" and (bool(label.left_out) or not label.came_unlabelled)
        for row, label in found
        if row.ruling
    }


def read_reviews(dataset: Dataset, among: Q, scope: Scope = EVERYTHING) -> dict[int, Heard]:
    """By instance id, each in the order of its reviews. `among` selects assignments."""
    reviews = Assignment.objects.counted().filter(
        among, scope.reviews, Q(answered_at__isnull=False) | Q(state=Assignment.State.DONE)
    )
    reviews = reviews.exclude(Assignment.UNMATCHED)
    rows = reviews.order_by("pk").values_list(
        *("item__instance", "item__targeted", "item__study", "answered_at", "answer"),
        *("answer_matches", "same_answer", "valid", "proof_shown_at", "state"),
    )
    rulings = read_rulings(dataset, Instance.objects.filter(pk__in=reviews.values("item__instance")), scope)
    found: dict[int, Heard] = defaultdict(Heard)
    for pk, targeted, study, at, answer, matches, same, valid, proof, state in rows:
        heard = found[pk]
        heard.reviews.append(
            Review(
                study,
                bool(at),
                answer,
                bool(matches or same),
                valid,
                bool(proof),
                state == Assignment.State.DONE,
                same,
            )
        )
        heard.ruled_faulty = rulings.get(pk)
        heard.at_random |= not targeted
    return dict(found)


def as_reviewed(clues: Clues, heard: Sequence[Heard]) -> Reviewed:
    said = np.zeros((len(heard), len(Said)))
    for place, each in enumerate(heard):
        for review in each.reviews:
            said[place, review.said] += 1
    return Reviewed(
        clues, said, np.array([{None: 0.0, True: 1.0, False: -1.0}[h.ruled_faulty] for h in heard])
    )


class DatasetClues:
    """The evidence on every instance of a dataset. Arrays and `rows` share one order, that of the ids."""

    def __init__(self, dataset: Dataset, scope: Scope = EVERYTHING) -> None:
        self.dataset, self._scope = dataset, scope
        self.rows = _read_rows(dataset.instances_at(scope.rulings.rows_at).filter(scope.instances))
        self.ids = np.array([row.id for row in self.rows], np.int64)
        self.tasks = sorted({row.task for row in self.rows})
        # Those that could still be found faulty: not ruled on, and not left out for another reason than a defect.
        self.in_question = np.ones(len(self.rows), bool)
        self._changed: dict[int, Target] = {}
        self._apply_rulings()
        self.signs: dict[int, list[Sign]] = find_signs(dataset, self.rows, self._changed)
        responses = self._read_responses()
        self.votes, self._spellings = self._votes(responses)
        self._classified: dict[int, list[Classified]] = defaultdict(list)
        spreads = self._spreads(responses)
        numbers = {task: number for number, task in enumerate(self.tasks)}
        tasks = np.array([numbers[row.task] for row in self.rows], np.int64)
        self.weighed = probabilities.weigh(self.votes, spreads, tasks=tasks, choices=self._choices())
        sign = np.zeros(len(self.rows))
        # The odds of a fault that no review would show, on which a hunt should spend none.
        self.unseen_faults = np.zeros(len(self.rows))
        for place, signs in self.signs.items():
            for each in signs:
                (sign if each.is_seen_in_review else self.unseen_faults)[place] += each.odds
        labels = rates.number_labels([(row.question, self.answer(at)) for at, row in enumerate(self.rows)])
        self.clues = Clues(tasks, labels, self.weighed.ratios, sign, np.ones(len(self.rows)))

    def places(self, ids: Iterable[int]) -> Integers:
        return np.searchsorted(self.ids, np.fromiter(ids, np.int64))

    def holds(self, ids: Iterable[int]) -> Any:
        """For each id, whether it is of this version of the dataset."""
        wanted = np.fromiter(ids, np.int64)
        return self.ids.take(np.searchsorted(self.ids, wanted), mode="clip") == wanted

    def target(self, place: int) -> Target:
        """The label under suspicion: as recorded, or as a ruling on its world or scene has left it."""
        return self._changed.get(place) or self.dataset.target_of(self.rows[place])

    def answer(self, place: int) -> str:
        """Of `target`, but quicker."""
        return self._changed[place].answer if place in self._changed else self.rows[place].answer

    def heard(self, among: Q | None = None) -> dict[int, Heard]:
        """By place."""
        own = Q(item__instance__dataset=self.dataset, item__instance__lte=self.ids.max(initial=0))
        by_id = read_reviews(self.dataset, own & (among or Q()), self._scope)
        for pk, heir in sorted(heirs_of(self.dataset, self._scope.rulings.rows_at).items(), reverse=True):
            if (old := by_id.get(pk)) and self.holds([heir.id])[0]:
                new = by_id.setdefault(heir.id, Heard())
                if heir.same_key:
                    new.inherit(old)
                else:
                    new.reviews[:0] = _against(self.target(self.places([heir.id])[0]), old.reviews)
        held = [pk for pk in compress(by_id, self.holds(by_id)) if by_id[pk].reviews]
        found = dict(zip(self.places(held).tolist(), map(by_id.__getitem__, held), strict=True))
        for place in found.keys() & self._changed.keys():
            if self.in_question[place]:
                found[place].reviews = list(_against(self._changed[place], found[place].reviews))
        return found

    def reviewed(self, heard: Mapping[int, Heard]) -> Reviewed:
        return as_reviewed(self.clues.of(np.fromiter(heard, np.int64)), list(heard.values()))

    def learn(self, heard: Mapping[int, Heard]) -> rates.Belief:
        return rates.learn(self.weighed.by_rate, self.reviewed(heard))

    def model_answers(self, place: int) -> list[Backing]:
        """The answers that models gave to one instance, the weightiest first."""
        start, backings = self._backings
        return backings[start[place] : start[place + 1]]

    def classified(self, place: int) -> list[Classified]:
        return sorted(self._classified.get(place, ()), key=lambda each: each.model)

    @cached_property
    def _backings(self) -> tuple[list[int], list[Backing]]:
        """Where each instance's answers start, and all of them."""
        codes = len(self._spellings)
        cells, inverse, counts = np.unique(
            self.votes.instance * codes + self.votes.answer, return_inverse=True, return_counts=True
        )
        weights = np.bincount(inverse, self.weighed.weights[self.votes.model])
        order = np.lexsort((-weights, cells // codes))
        answers = map(self._spellings.__getitem__, (cells[order] % codes).tolist())
        start = np.searchsorted(cells // codes, np.arange(len(self.rows) + 1))
        return start.tolist(), list(
            zip(answers, counts[order].tolist(), weights[order].tolist(), strict=True)
        )

    def _apply_rulings(self) -> None:
        labels = Labels(self.dataset, earlier=self._scope.rulings)
        found = list(labels.each(labels.affected().filter(pk__lte=self.ids.max(initial=0))))
        for place, (row, label) in zip(self.places(row.id for row, _ in found).tolist(), found, strict=True):
            if label.correction:
                self._changed[place] = label.target
            self.in_question[place] = is_in_question(row, label)

    def _read_responses(self) -> _Responses:
        rows = Response.objects.readings().filter(
            self._scope.responses, instance__dataset=self.dataset, instance__lte=self.ids.max(initial=0)
        )
        if self.dataset.version_number > 1:
            rows = rows.filter(instance__in=self.dataset.instances_at(self._scope.rulings.rows_at))
        fields = ("instance", "evaluator", "correct", "answer", Cast("probabilities", TextField()))
        ids, models, right, texts, shares = packed_columns(rows, *fields)
        return _Responses(
            integers(ids),
            integers(models),
            np.array(unpacked(right), bool),
            unpacked(texts),
            unpacked(shares),
        )

    def _spreads(self, responses: _Responses) -> probabilities.Spreads:
        """It also notes what `classified` gives."""
        given = list(compress(range(len(responses.answer)), responses.probabilities))
        names = dict(Evaluator.objects.values_list("pk", "name")) if given else {}
        keys, others = [], []
        for at in given:
            place, shares = self.votes.instance.item(at), json.loads(responses.probabilities[at] or "")
            row, changed = self.rows[place], self._changed.get(place)
            accepted = changed.accepted if changed else {row.answer, *row.accepted_answers}
            keys.append(sum(shares.get(option, 0) for option in accepted))
            others.append(array("f", (share for option, share in shares.items() if option not in accepted)))
            best = responses.answer[at]
            self._classified[place].append(
                Classified(
                    names[responses.evaluator.item(at)],
                    keys[-1],
                    None if best in accepted else best,
                    shares[best],
                )
            )
        return probabilities.Spreads.of(given, keys, others)

    def _votes(self, responses: _Responses) -> tuple[votes.Votes, list[str | None]]:
        """The votes, and by code the first spelling met of each answer."""
        ids, models, right, texts, _ = responses
        places, codes = np.searchsorted(self.ids, ids), np.full(len(ids), votes.KEY)
        changed = [place for place in self._changed if self.in_question[place]]
        spellings: list[str | None] = [None]
        known: dict[tuple[bool, str], int] = {}
        relabelled = np.isin(places, changed)
        doubtful = np.flatnonzero(~right | relabelled)
        for at, place, anew in zip(
            *(x.tolist() for x in (doubtful, places[doubtful], relabelled[doubtful])), strict=True
        ):
            row, text = self.rows[place], texts[at]
            if anew and self._changed[place].accepts(text):
                continue
            # A stored choice is its option's text already. Other answers may be spelt in several ways.
            is_choice = row.answer_kind == Kind.CHOICE
            same = (is_choice, text if is_choice else form_of(row).key(text))
            if same not in known:
                known[same] = len(spellings)
                spellings.append(text)
            codes[at] = known[same]
        return votes.Votes(places, np.unique(models, return_inverse=True)[1], codes), spellings

    def _choices(self) -> rates.Array:
        """An open question counts as having as many options as its task's answers are varied."""
        answers: dict[str, Counter[str]] = defaultdict(Counter)
        for row in self.rows:
            if not row.options:
                answers[row.task][row.answer] += 1
        varied = {
            task: min(_MOST_OPEN, max(_FEWEST_OPEN, each.total() ** 2 / sum(n**2 for n in each.values())))
            for task, each in answers.items()
        }
        return np.array([max(2, len(row.options) or varied[row.task]) for row in self.rows], float)


def is_in_question(row: LabelRow, label: Label) -> bool:
    """Whether finding a fault in it would change anything."""
    if label.came_unlabelled:
        return False
    return not label.ruling and bool(row.defect or not label.target.is_possible or not label.left_out)


def _read_rows(instances: QuerySet[Instance]) -> list[ClueRow]:
    """Most rows repeat a few lists, so each is decoded once, and shared. A list of classes can be long."""
    plain = ClueRow._fields[: -len(_LISTS)]
    rows = instances.annotate(split=KT("extra__split")).order_by()
    read = rows.values_list(*plain, *(Cast(name, TextField()) for name in _LISTS)).iterator(chunk_size=2000)
    decoded = cache(json.loads)
    return sorted(ClueRow._make((*rest, decoded(a), decoded(b), decoded(c))) for *rest, a, b, c in read)


def _against(target: Target, reviews: Iterable[Review]) -> Iterable[Review]:
    """Reviews of a label that has been corrected since: the blind answers still count, and the verdicts do not."""
    return (
        r._replace(matches=target.accepts(r.answer), valid=None, finished=False, reworded=False)
        for r in reviews
        if r.answered
    )
