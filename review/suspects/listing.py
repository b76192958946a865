"""Ranks a dataset's instances by how likely each is to be faulty, and says why."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from pixelproof.answers import AnswerForm
from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import counted
from pixelproof.stats.suspects import calibration
from pixelproof.stats.suspects.rates import Array
from pixelproof.stats.suspects.votes import KEY
from review.models import Study
from review.services.log import record_look
from review.suspects.clues import EVERYTHING, Backing, Classified, DatasetClues, Heard, Scope
from review.suspects.signs import named

EVIDENCE = {
    "models": "Most models disagree",
    "people": "A reviewer disagrees or flags",
    "signs": "The row itself shows a fault",
}
_SUREST = 0.999  # of any instance but a defective one, so that those head the list
_PERSON = 3.0  # the weight of a reviewer's answer in a suggestion, where the best model has 1
_TELLING = 1.5  # the factor by which the models must move some instance's odds, to be of any use
_USEFUL = 0.5  # the accuracy that the best model needs
_NOTABLE_RATE = 0.15  # from which a task's rate of faults is given as a reason
_NOTABLE_FACTOR = 2  # and the same for the factor by which a label raises the odds
_CLASSIFIERS_NAMED = 3


@dataclass(frozen=True)
class Filters:
    task: str = ""
    evidence: str = ""  # one of EVIDENCE
    reviewed: bool | None = None
    min_probability: float = 0.0


class Suspect(NamedTuple):
    pk: int
    key: str
    task: str
    answer: str
    probability: float
    suggested_answer: str | None
    reasons: list[str]
    reviews: int

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.key,
            "probability": round(self.probability, 6),
            "suggested_answer": self.suggested_answer,
            "reasons": self.reasons,
            "task": self.task,
            "answer": self.answer,
            "reviews": self.reviews,
        }


class Suspects:
    """One reading of a dataset's evidence. Instances are named by their places in `found`."""

    def __init__(self, dataset: Dataset, scope: Scope = EVERYTHING) -> None:
        self.found = found = DatasetClues(dataset, scope)
        self.heard = found.heard()
        self.belief = found.learn(self.heard)
        seen, reviewed = list(self.heard), found.reviewed(self.heard)
        self.before_review = self.belief.chances(found.clues)  # as for a like instance with no review
        judged = {place: each for place, each in self.heard.items() if each.faulty is not None}
        # Until then, `chances` gives only an order.
        self.is_calibrated = calibration.is_enough(
            len(judged), sum(each.at_random for each in judged.values())
        )
        chances = self.before_review.copy()
        if self.is_calibrated:
            faulty = np.array([each.faulty for each in judged.values()])
            chances = calibration.calibrated(chances, np.array(list(judged)), faulty)
            chances[seen] = self.belief.with_reviews(chances[seen], reviewed)
        else:
            chances[seen] = self.belief.after_review(reviewed)
        self.chances: Array = np.where([bool(row.defect) for row in found.rows], 1, chances.clip(max=_SUREST))
        # The list also counts the faults that no review would show.
        either = 1 - (1 - self.chances) / (1 + found.unseen_faults)
        self._listed: Array = np.maximum(self.chances, either.clip(max=_SUREST))

    @property
    def studies(self) -> set[int]:
        return {review.study for heard in self.heard.values() for review in heard.reviews}

    @property
    def models(self) -> int:
        return len(self.found.weighed.weights)

    @property
    def caveat(self) -> str:
        """Why the models' answers are of little use to the ranking, if they are."""
        if not self.models:
            return "No model has answered yet. The answers of a few make this list far sharper."
        votes = self.found.votes
        given, right = np.bincount(votes.model), np.bincount(votes.model, votes.answer == KEY)
        if (best := (right / given)[2 * given >= given.max()].max()) < _USEFUL:
            return (
                f"The models are too weak to help. The best gives the recorded answer on {best:.0%} of the "
                "questions, so where they differ from it, they are nearly always wrong themselves. "
                "Add a stronger model."
            )
        if np.abs(self.found.clues.ratio).max() < np.log(_TELLING):
            return (
                "The models say little about the labels: their answers are few, or little better than guessing. "
                "The answers of a stronger model would make this list far sharper."
            )
        return ""

    def ranked(self, filters: Filters) -> list[int]:
        found = self.found
        kept = found.in_question & (self._listed >= filters.min_probability)
        if filters.task:
            if filters.task not in found.tasks:
                raise InputError(f"The dataset {found.dataset.name!r} has no task named {filters.task!r}.")
            kept &= found.clues.task == found.tasks.index(filters.task)
        if filters.reviewed is not None:
            kept &= self._mask(list(self.heard)) == filters.reviewed
        if filters.evidence:
            kept &= self._mask(self._with_evidence(filters.evidence))
        order = np.argsort(-self._listed.round(9), kind="stable")
        return list(order[kept[order]].tolist())

    def listed(self, filters: Filters, top: int | None = None) -> list[Suspect]:
        return list(map(self.suspect, self.ranked(filters)[:top]))

    def as_json(self, listed: Sequence[Suspect]) -> dict[str, Any]:
        about = {"dataset": self.found.dataset.name, "calibrated": self.is_calibrated, "caveat": self.caveat}
        return about | {"instances": [each.as_json() for each in listed]}

    def suspect(self, place: int) -> Suspect:
        found, heard = self.found, self.heard.get(place)
        row, models = found.rows[place], found.model_answers(place)
        reasons, classified = [sign.reason for sign in found.signs.get(place, ())], found.classified(place)
        if not len(classified) == sum(count for _, count, _ in models) == 1:
            reasons += _of_models(models, row)
        reasons += [_of_classifier(each, row) for each in classified[:_CLASSIFIERS_NAMED]]
        suggested = models[0][0] if models else None
        if heard:
            reasons += _of_people(heard, row)
            suggested = _suggestion(models, heard, found.target(place).form)
        if row.task in self._faulty_tasks:
            reasons.append(f"Faults seem to be more common in {row.task} than in most tasks.")
        if self._label_factors[place] >= _NOTABLE_FACTOR:
            reasons.append(
                f"Reviews find the label {named(found.answer(place), row)} wrong more often than most."
            )
        return Suspect(
            pk=row.id,
            key=row.key,
            task=row.task,
            answer=found.answer(place),
            probability=self._listed.item(place),
            suggested_answer=suggested,
            reasons=reasons or ["No model or reviewer has answered it."],
            reviews=len(heard.reviews) if heard else 0,
        )

    @cached_property
    def _faulty_tasks(self) -> set[str]:
        rates = self.belief.rates_of_tasks()
        return set(compress(self.found.tasks, rates >= max(_NOTABLE_RATE, 2 * np.median(rates))))

    @cached_property
    def _label_factors(self) -> Array:
        return self.belief.factors(self.found.clues)

    def _mask(self, places: Sequence[int]) -> Any:
        return np.isin(np.arange(len(self.chances)), places)

    def _with_evidence(self, kind: str) -> list[int]:
        if kind == "signs":
            return list(self.found.signs)
        if kind == "people":
            return [at for at, heard in self.heard.items() if any(review.doubts for review in heard.reviews)]
        votes = self.found.votes
        against = np.bincount(votes.instance, np.where(votes.answer, 1, -1), len(self.chances))
        return list(np.flatnonzero(against > 0).tolist())


@one_moment()
def look_at_suspects(*, dataset: Dataset, actor: str) -> Suspects:
    """For someone to read: the look goes in the log of each unclosed study that it draws on or could give away."""
    suspects = Suspects(dataset)
    hunts = dataset.studies.filter(hunt=Study.Hunt.INSTANCES)
    for study in Study.objects.filter(pk__in={*suspects.studies, *hunts.values_list("pk", flat=True)}):
        record_look(study=study, actor=actor, what=f"the suspects of {dataset.name}")
    return suspects


def _suggestion(models: Sequence[Backing], heard: Heard, form: AnswerForm) -> str | None:
    """The answer with the most weight behind it, unless that is the label's own."""
    backings = list(models)
    for review in heard.reviews:
        if review.answer is not None:
            withdrawn = review.valid and not review.matches  # they called it their own mistake
            backings.append((None if review.matches else review.answer, 1, 0.5 if withdrawn else _PERSON))
    weights: dict[str | None, float] = defaultdict(float, {None: 0.0})
    spelt: dict[str, str] = {}
    for answer, _, weight in backings:
        weights[None if answer is None else spelt.setdefault(form.key(answer), answer)] += weight
    return max(weights, key=weights.__getitem__)


def _of_models(answers: Sequence[Backing], row: Any) -> list[str]:
    if not answers:
        return []
    counts = {answer: count for answer, count, _ in answers}
    total, agreeing = sum(counts.values()), counts.pop(None, 0)
    if not counts:
        return [f"{_so_many(total, total, 'model', 'give')} the recorded answer."]
    other, count = next(iter(counts.items()))
    said = f"{_so_many(count, total, 'model', 'answer')} {named(other or '', row)}"
    if count == total:
        return [f"{said}."]
    return [f"{said}, and {agreeing or 'none'} {'give' if agreeing > 1 else 'gives'} the recorded answer."]


def _of_classifier(said: Classified, row: Any) -> str:
    of_label = "under 1%" if said.of_label < 0.01 else f"{said.of_label:.0%}"
    if said.other is None:
        return f"The model {said.model} gives the recorded answer {of_label}."
    other = f"{named(said.other, row)} {said.of_other:.0%}"
    return f"The model {said.model} gives {other}, and the recorded answer {of_label}."


def _of_people(heard: Heard, row: Any) -> list[str]:
    reasons, answered = [], [review for review in heard.reviews if review.answered]
    for answer, count in Counter(r.answer for r in answered if r.reworded or not r.matches).most_common(2):
        given = "“I can't tell”" if answer is None else named(answer, row)
        reasons.append(f"{_so_many(count, len(answered), 'reviewer', 'answer')} {given}.")
    if answered and not reasons:
        reasons.append(f"{_so_many(len(answered), len(answered), 'reviewer', 'give')} the recorded answer.")
    # A quick review that matched has no verdict, so nobody accepted anything.
    if (verdicts := heard.verdicts) and any(review.valid is not None for review in heard.reviews):
        flags = verdicts.count(False)
        reasons.append(
            f"{_so_many(flags or len(verdicts), len(verdicts), 'reviewer', 'flag' if flags else 'accept')} it."
        )
    return reasons


@cache
def _so_many(count: int, total: int, noun: str, verb: str) -> str:
    """Such as "9 of 10 models answer"."""
    who = counted(1, noun) if total == 1 else f"{count} of {counted(total, noun)}"
    return f"{who} {verb}{'s' * (count == 1)}"
