"""Scores and stores predictions that were made elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import accumulate, zip_longest
from math import ceil
from statistics import fmean
from string import ascii_lowercase
from typing import Any

from django.db import transaction

from pixelproof.answers import read_reply
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.params import ImportPredictions
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.evaluation import standing
from pixelproof.apps.evaluations.services.evaluators import evaluator_with
from pixelproof.apps.evaluations.services.matching import Match, best_match, shown_options
from pixelproof.apps.evaluations.services.probabilities import ProbabilityFile
from pixelproof.apps.evaluations.services.results import Evaluation
from pixelproof.apps.evaluations.services.scored_instances import ScoredInstance, scored_instances
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError, first_few
from pixelproof.formats.predictions.reader import PredictionFiles, read_predictions
from pixelproof.formats.predictions.records import Prediction, Predictions
from pixelproof.formats.reading.choices import letter_in
from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.planning import refresh_statistics
from pixelproof.markup import counted
from pixelproof.vlm.calls import Spending
from pixelproof.vlm.replies import CUT_OFF, Status

_WRITTEN_AT_ONCE, _UPDATED_AT_ONCE = 5000, 400
_CHARACTERS_AT_ONCE = 20_000_000  # so that long replies keep no reviewer waiting
_FAILED, _CUT_OFF, _WHOLE = range(3)
_WHOLENESS: Mapping[str, int] = {Status.FAILED: _FAILED, Status.INCOMPLETE: _CUT_OFF}


@dataclass(frozen=True)
class ImportedModel:
    evaluation: Evaluation
    format: str
    answer_column: str
    matched_by: str
    imported: int
    left_out: int  # stored, but about instances that are left out of scores
    other_epochs: Sequence[int] = ()
    verdicts: int = 0
    verdicts_differ: int = 0  # from our own scoring
    letters_in_doubt: int = 0  # replies that would name another option if their letters were positions

    def as_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)[1:]} | self.evaluation.as_json()

    def __str__(self) -> str:
        lines = [
            f"Imported {counted(self.imported, 'new prediction')} ({self.format}) from the "
            f"column{'s' * ('{' in self.answer_column)} {self.answer_column!r}, matched by {self.matched_by}.",
            str(self.evaluation),
        ]
        if self.verdicts:
            lines.append(
                f"The file's own verdict scores {self.verdicts:,} of them. Ours differs on {self.verdicts_differ:,}."
            )
        if self.letters_in_doubt:
            lines.append(
                f"In {counted(self.letters_in_doubt, 'reply', 'replies')}, a letter was read as an option's own "
                "text, and would be another option as a position. If the model saw the options lettered from A, "
                "delete these predictions and import the file again with --lettered."
            )
        if self.left_out:
            lines.append(
                f"Stored but not counted: {self.left_out:,} on instances that are left out of scores."
            )
        if self.other_epochs:
            lines.append(
                f"Left out: epoch {', '.join(map(str, self.other_epochs))}. Each needs its own name."
            )
        return "\n".join(lines)


@dataclass(frozen=True)
class Imported:
    models: Sequence[ImportedModel]
    unknown: int  # rows that were passed over, as the dataset has no such id
    never_imported: int  # rows that were passed over, as the dataset's own import left their questions out
    other_files: Sequence[str]  # a folder's files that hold no predictions for this dataset

    def as_json(self) -> dict[str, Any]:
        """With one model, its keys also stand at the top."""
        models = [model.as_json() for model in self.models]
        total = sum(model.imported for model in self.models)
        return (models[0] if len(models) == 1 else {}) | vars(self) | {"models": models, "imported": total}

    def __str__(self) -> str:
        passed_over = [
            self.unknown and f"{counted(self.unknown, 'row')} with an id that the dataset does not have",
            self.never_imported
            and f"{counted(self.never_imported, 'row')} that the dataset's import left out",
            self.other_files
            and f"files with no predictions for it: {', '.join(first_few([*self.other_files]))}",
        ]
        return "\n".join([*map(str, self.models), *(f"Passed over: {each}." for each in passed_over if each)])


def import_predictions(params: ImportPredictions, *, progress: Progress = no_progress) -> Imported:
    """All of them or none. Importing a file again adds nothing but verdicts, and no whole reply is replaced."""
    dataset = get_dataset(name=params.dataset)
    if not (items := scored_instances(dataset)):
        raise InputError(f"The dataset {dataset.name!r} has no instances.")
    if params.probabilities:
        return _import_probabilities(params, dataset, items, progress)
    files = read_predictions(params.file, params.reading, {item.key for item in items})
    total = sum(len(each.rows) for each in files.found)
    matched = []
    for each in files.found:
        progress(0, total)
        matched.append((each, best_match(dataset, items, each, params.split)))
    # A harness writes the results of all its benchmarks into one folder.
    ours = [(each, match) for each, match in matched if not match.is_about_others(params.ignore_targets)]
    matched = ours if files.is_folder and ours else matched
    for _, match in matched:
        match.refuse_coded_keys(items)
    models = _checked_models(params, dataset, files, matched)

    # The models take turns, so that a question's options are worked out once for all of them.
    turns = zip_longest(*(model.score(params.scoring) for model in models), fillvalue=0)
    for done in accumulate(map(sum, turns)):
        progress(done, total)
    progress(total, total)  # the last moment to cancel. If the writing is cut short, a second import ends it
    counting = [item for item in items if not item.label.left_out]
    passed_over = {each.file for each in files.found} - {each.file for each, _ in matched}
    return Imported(
        [model.store(counting, params.scoring) for model in models],
        unknown=sum(len(match.unknown) for _, match in matched),
        never_imported=sum(match.never_imported for _, match in matched),
        other_files=sorted({*files.others, *passed_over}),
    )


def _import_probabilities(
    params: ImportPredictions, dataset: Dataset, items: Sequence[ScoredInstance], progress: Progress
) -> Imported:
    evaluator, file = _imported_evaluator(params.name), ProbabilityFile(params, dataset, items)
    file.read(progress)
    progress(len(items), len(items))  # the last moment to cancel
    imported = file.store(evaluator)
    counting = [item for item in items if not item.label.left_out]
    model = ImportedModel(
        standing(evaluator=evaluator, dataset=dataset, items=counting, spending=Spending()),
        format=file.scales.most_common(1)[0][0],
        answer_column=file.columns,
        matched_by=file.id_column,
        imported=imported,
        left_out=sum(bool(item.label.left_out) for item in file.items()),
    )
    return Imported([model], file.unknown, file.never_imported, other_files=[])


def _imported_evaluator(name: str) -> Evaluator:
    settings = {"provider": Evaluator.Provider.IMPORTED}
    return evaluator_with(name=name, settings=settings, defaults={"temperature": None})


def _checked_models(
    params: ImportPredictions,
    dataset: Dataset,
    files: PredictionFiles,
    matched: Sequence[tuple[Predictions, Match]],
) -> list["_Model"]:
    """Sorts the rows by model, or raises with all that is wrong with them."""
    models: dict[str, _Model] = {}
    problems, advice = [], []
    ignoring = params.ignore_unknown, params.ignore_targets
    run_twice = _run_twice(matched) if files.is_folder and not params.name else set()
    for each, match in matched:
        place = f"{each.file}, " * files.is_folder
        problems += [place + problem for problem in (*each.problems, *match.problems(dataset, *ignoring))]
        advice += match.advice(*ignoring)
        lettered = params.lettered or match.letters_are_positions
        for row, item in match.pairs:
            if (name := _name(params, row, each)) in run_twice:
                name = each.file.rpartition(".")[0]
            if name not in models:
                models[name] = _Model(name, dataset)
            if not models[name].add(_Row(row, item, each, match, lettered)):
                problems.append(f"{place}{row.where}: {item.key!r} has a second, different prediction")
    problems[:0] = [problem for model in models.values() for problem in model.clashes()]
    if problems:
        lines = first_few(list(dict.fromkeys(problems)))
        raise InputError("\n".join(["Nothing was imported.", *lines, *dict.fromkeys(advice)]))
    return list(models.values())


def _name(params: ImportPredictions, row: Prediction, predictions: Predictions) -> str:
    """Where each column is a model, a given name stands before the column's."""
    if len(set(params.reading.answer_column)) > 1:
        return f"{params.name} {row.model}".strip()
    if not (name := params.name or row.model or predictions.model):
        raise InputError("The file does not name its model. Give it a name (--name).")
    return name


def _run_twice(matched: Sequence[tuple[Predictions, Match]]) -> set[str]:
    """The models that reply otherwise in one file than in another. Each of their files is a run of its own."""
    first: dict[tuple[str, int], tuple[str, str]] = {}
    found = set()
    for each, match in matched:
        for row, item in match.pairs:
            if row.reply and row.reply.finish_reason != CUT_OFF:
                model = row.model or each.model
                file, text = first.setdefault((model, item.id), (each.file, row.reply.text))
                if file != each.file and text != row.reply.text:
                    found.add(model)
    return found


@dataclass(frozen=True, slots=True)
class _Row:
    prediction: Prediction
    item: ScoredInstance
    file: Predictions
    match: Match
    lettered: bool

    @property
    def text(self) -> str:
        return responses.storable(self.prediction.reply.text) if self.prediction.reply else ""

    @property
    def wholeness(self) -> int:
        """A finished reply takes the place of a cut-off one, and either takes that of a failed call."""
        reply = self.prediction.reply
        return _FAILED if reply is None else _CUT_OFF if reply.finish_reason == CUT_OFF else _WHOLE

    @property
    def shown_options(self) -> Sequence[str]:
        """Empty unless a letter in the reply is a position."""
        return shown_options(self.prediction, self.item) if self.lettered or self.prediction.options else ()

    def has_letter_in_doubt(self, answer: str, scoring: str) -> bool:
        form = self.item.label.recorded.form
        if not answer or self.shown_options or not _has_misplaced_letter(form.options):
            return False
        return read_reply(self.text, form, scoring=scoring, letters_are_positions=True) not in (None, answer)


@lru_cache(maxsize=64)
def _has_misplaced_letter(options: tuple[str, ...]) -> bool:
    return any(
        letter_in(option) not in ("", letter)
        for letter, option in zip(ascii_lowercase, options, strict=False)
    )


class _Model:
    """One model's rows from all the files, beside what is stored of it already."""

    def __init__(self, name: str, dataset: Dataset) -> None:
        self.evaluator = _imported_evaluator(name)
        self.dataset = dataset
        self.earlier = Response.objects.filter(evaluator=self.evaluator.pk, instance__dataset=dataset)
        self.stored = {
            instance: (_WHOLENESS.get(status, _WHOLE), reply)
            for instance, status, reply in self.earlier.values_list("instance", "status", "reply")
        }
        self.rows: dict[int, _Row] = {}
        self.new: dict[int, responses.Score | None] = {}  # by instance, with None for a failed call
        self.letters_in_doubt = 0
        self.agreements: list[bool] = []  # for each of the files' verdicts, whether ours is the same
        self.scored_again: list[Response] = []

    def add(self, row: _Row) -> bool:
        """False if its instance has another reply already."""
        known = self.rows.setdefault(row.item.id, row)
        if row.wholeness > known.wholeness:
            self.rows[row.item.id] = row
        return row.wholeness != known.wholeness or row.text == known.text

    def clashes(self) -> Iterator[str]:
        keys = [
            row.item.key
            for pk, row in self.rows.items()
            if pk in self.stored
            and self.stored[pk][0] == row.wholeness == _WHOLE
            and self.stored[pk][1] != row.text
        ]
        if keys:
            yield (
                f"{self.evaluator.name!r} already has another reply to {counted(len(keys), 'instance')}, such as "
                f"{keys[0]!r}. To keep both runs, give this one a model name of its own (--name). To replace the "
                "first, delete its predictions."
            )

    def score(self, scoring: str) -> Iterator[int]:
        """Yields 1 after each row, and saves nothing."""
        verdicts = {}
        for pk, row in self.rows.items():
            given, target = row.prediction, row.item.label.recorded
            if pk in self.stored and self.stored[pk][0] >= row.wholeness:
                if given.reply and given.verdict is not None and self.stored[pk][1] == row.text:
                    verdicts[pk] = given.verdict
            elif given.reply:
                reading = responses.read(target, given.reply, row.shown_options, scoring)
                self.new[pk] = responses.score_of(target, reading, scoring, given.verdict)
                self.letters_in_doubt += row.has_letter_in_doubt(reading[1], scoring)
                if given.verdict is not None:
                    self.agreements.append(given.verdict == target.accepts(reading[1] or None))
            else:
                self.new[pk] = None
            yield 1
        ids = [pk for pk, instance in self.earlier.values_list("pk", "instance") if instance in verdicts]
        self.scored_again = [response for batch in responses.loaded(ids) for response in batch]
        for response in self.scored_again:
            response.verdict = verdicts[response.instance_id]
            responses.score(response, scoring)
            self.agreements.append(
                response.verdict == response.instance.target.accepts(response.answer or None)
            )

    def store(self, counting: Sequence[ScoredInstance], scoring: str) -> ImportedModel:
        self.evaluator.save()
        replies = (row.prediction.reply for row in self.rows.values())
        length = fmean(len(each.text) + len(each.reasoning) if each else 0 for each in replies)
        for instance_ids in in_batches(
            self.new, min(_WRITTEN_AT_ONCE, ceil(_CHARACTERS_AT_ONCE / (length + 1)))
        ):
            responses.store_fields(map(self._fields, instance_ids), [self.dataset.pk])
        refresh_statistics(Response, written=len(self.new))
        for batch in in_batches(self.scored_again, _UPDATED_AT_ONCE):
            with transaction.atomic():
                for verdict in (True, False):
                    ids = [each.pk for each in batch if each.verdict is verdict]
                    Response.objects.filter(pk__in=ids).update(verdict=verdict)
                responses.save_scores(batch, batch)
        rows = self.rows.values()
        return ImportedModel(
            standing(evaluator=self.evaluator, dataset=self.dataset, items=counting, spending=Spending()),
            format=", ".join(sorted({row.file.format for row in rows})),
            answer_column=", ".join(sorted({row.file.column for row in rows})),
            matched_by=", ".join(sorted({row.match.name for row in rows})),
            imported=len(self.new),
            other_epochs=sorted({epoch for row in rows for epoch in row.file.other_epochs}),
            left_out=sum(bool(row.item.label.left_out) for row in rows),
            verdicts=len(self.agreements),
            verdicts_differ=self.agreements.count(False),
            letters_in_doubt=self.letters_in_doubt,
        )

    def _fields(self, instance_id: int) -> dict[str, Any]:
        row, score = self.rows[instance_id], self.new[instance_id]
        given, whose = row.prediction, {"evaluator_id": self.evaluator.pk, "instance_id": instance_id}
        if not (given.reply and score):
            return whose | responses.failure_fields(given.error)
        shown = {"shown_options": list(options)} if (options := row.shown_options) else {}
        return (
            whose | responses.reply_fields(given.reply) | score._asdict() | shown | {"verdict": given.verdict}
        )
