"""Finds the instances that a selection names, for the gallery, the command and the API."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Max, Q

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.errors import first_few
from pixelproof.infrastructure.batches import IDS_AT_ONCE, batched
from pixelproof.infrastructure.columns import integers, packed_columns
from pixelproof.infrastructure.moments import one_moment
from pixelproof.params import ParameterError
from review.gallery.facets import Facets, Mask, Places
from review.gallery.params import BY_SUSPICION, SUPERSEDED, ListInstances, Selection
from review.models import Assignment, Study
from review.services import log

_MOST_WORDS = 20


class Matches:
    """Use it inside one moment of the database."""

    def __init__(self, dataset: Dataset, selection: Selection) -> None:
        self.facets, self._selection = Facets(dataset), selection

    @cached_property
    def mask(self) -> Mask:
        if state := self._selection.state:
            return self.in_any_state & self.facets.states.equals(state)
        return self.in_any_state & ~self.facets.states.equals(SUPERSEDED)

    @property
    def ids(self) -> list[int]:
        return list(self.facets.ids[self.mask].tolist())

    @cached_property
    def in_any_state(self) -> Mask:
        """Those that pass every other filter."""
        asked, facets = self._selection, self.facets
        mask = np.ones(len(facets.ids), bool)
        if asked.label:
            mask &= facets.labels.equals(asked.label)
        if asked.task:
            mask &= facets.tasks.equals(asked.task)
        if asked.flag:
            mask &= facets.defective if asked.flag == "defect" else facets.flagged[asked.flag]
        if asked.models:
            mask &= models_say(facets, asked.models)
        if asked.models_answer:
            mask &= facets.models_answer.equals(asked.models_answer)
        if asked.column:
            mask &= self._with_cell(asked.column, asked.value)
        if asked.words.strip():
            mask &= self._with_words(asked.words.split())
        if asked.ids is not None:
            mask &= self._with_ids(asked.ids)
        return mask

    def _with_cell(self, column: str, value: str) -> Mask:
        if not any((cells := self.facets.column(column)).names):
            known = ", ".join(first_few(self.facets.column_names)) or "none"
            raise ParameterError("column", f"No instance has a column {column!r}. The columns are: {known}.")
        return cells.equals(value)

    def _with_words(self, words: list[str]) -> Mask:
        if len(words := list(dict.fromkeys(words))) > _MOST_WORDS:
            raise ParameterError("words", f"Give at most {_MOST_WORDS} words.")
        rows = self.facets.dataset.instances.all()
        for word in words:
            lookup, text = ("icontains", word) if word.isascii() else ("regex", _in_any_case(word))
            rows = rows.filter(Q(**{f"question__{lookup}": text}) | Q(**{f"key__{lookup}": text}))
        return np.isin(self.facets.ids, integers(packed_columns(rows, "pk")[0]))

    def _with_ids(self, keys: Sequence[str]) -> Mask:
        known = dict(self.facets.dataset.instances.values_list("key", "pk"))
        if unknown := [key for key in keys if key not in known]:
            raise ParameterError("ids", f"There is no instance with the id {', '.join(first_few(unknown))}.")
        return np.isin(self.facets.ids, [known[key] for key in keys])


def _in_any_case(word: str) -> str:
    """A pattern. SQLite ignores the case of ASCII letters alone, and so does PostgreSQL without a locale."""
    cases = (dict.fromkeys([letter, letter.lower(), letter.upper()]) for letter in word)
    return "".join(f"(?:{'|'.join(map(re.escape, each))})" for each in cases)


def models_say(facets: Facets, what: str) -> Mask:
    """`what` is one of MODELS_SAY. No model agrees or disagrees with an instance that has no label."""
    answered, right = facets.models.answered, facets.models_right
    if what == "no-answer":
        return np.equal(answered, 0)
    found: Mask = {
        "most-disagree": 2 * right < answered,
        "all-disagree": right == 0,
        "some-disagree": right < answered,
        "all-agree": right == answered,
    }[what]
    return found & (answered > 0) & ~facets.labels.equals("")


def keys_of(ids: Sequence[int]) -> list[str]:
    """The instances' ids as files have them, in the same order."""
    keys: dict[int, str] = {}
    for batch in batched(ids, IDS_AT_ONCE):
        keys.update(Instance.objects.filter(pk__in=batch).values_list("pk", "key"))
    return [keys[pk] for pk in ids]


def record_looks(dataset: Dataset, *, actor: str, what: str, by_suspicion: bool = False) -> list[Study]:
    """Logs a look in each unclosed study whose results can show, and returns those studies.

    To look again before anyone has given another answer or verdict is the same look.
    """
    seen = []
    for study in dataset.studies.exclude(status=Study.Status.CLOSED):
        work = Assignment.objects.filter(reviewer__study=study)
        times = [at for at in work.aggregate(Max("answered_at"), Max("submitted_at")).values() if at]
        # The order of suspicion gives away which of a hunt's instances were not drawn at random.
        if times or (by_suspicion and study.hunt == Study.Hunt.INSTANCES):
            seen.append(study)
            looks = study.log.filter(action=log.LOOK, actor=actor, detail=what)
            if not looks.filter(at__gte=max(times, default=study.created_at)).exists():
                log.record_look(study=study, actor=actor, what=what)
    return seen


def record_gallery_look(dataset: Dataset, *, actor: str, by_suspicion: bool = False) -> list[Study]:
    what = f"the instances of {dataset.name}{', by suspicion' * by_suspicion}"
    return record_looks(dataset, actor=actor, what=what, by_suspicion=by_suspicion)


@one_moment()
def list_instances(params: ListInstances, *, actor: str) -> dict[str, Any]:
    """The JSON of the command and of the API."""
    dataset, by_suspicion = get_dataset(name=params.dataset), params.sort == BY_SUSPICION
    matches = Matches(dataset, params)
    facets = matches.facets
    order: Places = facets.suspicion(afresh=True).places if by_suspicion else np.arange(len(facets.ids))
    places = order[matches.mask[order]][: params.top].tolist()
    record_gallery_look(dataset, actor=actor, by_suspicion=by_suspicion)
    return {
        "dataset": dataset.name,
        "matching": int(matches.mask.sum()),
        "states": facets.states.counts(matches.mask),
        "instances": [
            {
                "id": key,
                "task": facets.tasks.at(at),
                "label": facets.labels.at(at),
                "state": facets.states.at(at),
            }
            for at, key in zip(places, keys_of(facets.ids[places].tolist()), strict=True)
        ],
    }
